# The Transformer (Vaswani et al. 2017), small.
shape: {architecture: transformer, width: 128, dropout: 0.0}
schedule: {learning_rate: 0.002, warmup_steps: 100}
clip: 25.0
