# MTL at about the size of its paper's network, for a GPU.
base: generator-mtl
shape: {width: 1024, dropout: 0.3}
data: {vocabulary: 30000}
schedule: {minutes: null, steps: 100000, learning_rate: 0.0005, embedding_rate: 0.001, warmup_steps: 2000}
