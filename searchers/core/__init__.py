"""What every searcher stands on: one row's problem, its cached losses, and batching across rows."""
