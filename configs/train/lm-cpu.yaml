# The language model on a laptop: a few million words and twenty minutes.
data: {source: dvruette/lm1b, vocabulary_sentences: 300000, vocabulary: 17000, batch: 64, window: 200}
shape: {width: 256, layers: 2, dropout: 0.0}
schedule: {minutes: 20, learning_rate: 0.003, embedding_rate: 0.007, weight_decay: 0.08}
validate_steps: 4000
precision: auto
