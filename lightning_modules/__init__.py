"""LightningModules: each trains one network, or runs the search."""
