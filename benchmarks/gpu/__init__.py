"""`make bench-gpu`: the throughput of training and search on one GPU, in ten minutes and with no network."""
