"""`make bench-chains`: the chain editors beside those of an earlier commit."""
