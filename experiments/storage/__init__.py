"""Writes the results folder: the journal, and the tables made from it."""
