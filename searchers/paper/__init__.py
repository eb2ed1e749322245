"""G2LC as the paper prints it: Algorithm 1 in `algorithm.py`, and its equations in `equations.py`."""
