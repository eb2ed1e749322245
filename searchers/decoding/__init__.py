"""Left-to-right decoding: constrained beam search and speculative greedy decoding."""
