"""Training, evaluation and studies: what researchers run beside the search."""
