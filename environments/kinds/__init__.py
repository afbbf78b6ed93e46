"""What the tables of a scenario mean: networks, clicks, feedback and events."""
