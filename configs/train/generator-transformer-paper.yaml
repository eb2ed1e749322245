# The Transformer at about its size in DNPG's paper, for a GPU.
base: generator-transformer
shape: {width: 450, layers: 3, heads: 9, dropout: 0.1}
data: {vocabulary: 8000}
schedule: {minutes: null, steps: 100000, learning_rate: 0.0005, embedding_rate: 0.001, warmup_steps: 2000}
