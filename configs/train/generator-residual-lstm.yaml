# The stacked residual LSTM (Prakash et al. 2016).
shape: {architecture: residual-lstm, layers: 4, width: 160}
clip: 25.0
