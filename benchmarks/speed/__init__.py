"""The time and memory of the default recipes, beside the peer's."""
