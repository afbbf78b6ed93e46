"""The formats other than separated text, each read through a library."""
