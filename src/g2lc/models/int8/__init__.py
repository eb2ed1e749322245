"""Pretrained networks in 8 bits: integer kernels, linear layers, and the cache of converted weights."""
