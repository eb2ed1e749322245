"""YAML recipes for training and for search."""
