"""The epoch protocol and its collaborators, as machine code."""
