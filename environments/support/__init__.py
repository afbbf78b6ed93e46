"""Plumbing: errors, validation, users' files and code, hashes and memory."""
