"""Pretrained Hugging Face models, frozen for the search."""
