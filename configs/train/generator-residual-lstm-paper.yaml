# The residual LSTM at about its paper's size, for a GPU.
base: generator-residual-lstm
shape: {width: 512, dropout: 0.5}
data: {vocabulary: 30000}
schedule: {minutes: null, steps: 100000, learning_rate: 0.0005, embedding_rate: 0.001, warmup_steps: 2000}
