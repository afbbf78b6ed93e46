"""The ads paper's algorithms."""
