# The paraphrase recognizer on a laptop.
data: {source: "sentence-transformers/quora-duplicates:pair-class", vocabulary: 14000, batch: 96, max_tokens: 40}
shape: {word_width: 96, hidden: 48, attention: 16, dropout: 0.1}
schedule: {minutes: 12, learning_rate: 0.003, embedding_rate: 0.004, weight_decay: 0.05}
validate_steps: 1000
precision: auto
