"""The CPU kernels of a quantized network. LLVM, which comes in a wheel, builds them for the processor.

Each sum is exact or is made in a fixed order. So a row gets the same bits in any batch, on any number of threads, and
with any instruction set.
"""
