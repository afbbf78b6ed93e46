"""What a study is: a scenario, its sweep, and the cells that they make."""
