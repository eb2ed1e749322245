"""The terms that a recipe can name."""
