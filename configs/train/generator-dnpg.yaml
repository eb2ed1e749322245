# DNPG (Li et al. 2019), small.
shape: {architecture: dnpg, width: 128, layers: 1, dropout: 0.0}
schedule: {learning_rate: 0.002, warmup_steps: 100}
clip: 25.0
