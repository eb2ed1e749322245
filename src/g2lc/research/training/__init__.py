"""Training a model: its recipe, and the run from data to a model folder."""
