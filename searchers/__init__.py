"""The search algorithms, one a file. They know neither Lightning nor any particular model."""
