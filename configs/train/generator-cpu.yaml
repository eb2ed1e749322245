# The pointer-generator on a laptop. Its vocabulary can be small, since it copies all other words.
data: {source: "sentence-transformers/quora-duplicates:pair-class", vocabulary: 6000, batch: 64, max_tokens: 40}
shape: {width: 192, dropout: 0.1}
schedule: {minutes: 10, learning_rate: 0.003, embedding_rate: 0.004, weight_decay: 0.08}
validate_steps: 1000
precision: auto
