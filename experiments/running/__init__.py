"""Computes the episodes that a folder lacks, here or on workers."""
