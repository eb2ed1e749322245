"""Pretrained networks in 8 bits: integer kernels, linear layers, and the cache of converted weights.

The kernels, in `models/kernels`, are our own because no library would serve. PyTorch's integer products take twice as
long for four rows as for one. onnxruntime is slow for many rows, has no backward pass, and repacks the weights at each
start. Ours read one mapped copy of the weights for thin, wide and transposed products.
"""
