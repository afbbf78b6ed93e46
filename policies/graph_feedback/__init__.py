"""The graph-feedback paper's algorithms, baselines and theorems."""
