# The paraphrase recognizer on all of Quora, at the size of Tan et al.
data: {source: "sentence-transformers/quora-duplicates:pair-class", vocabulary: 30000, batch: 256, workers: 4}
shape: {word_width: 300, hidden: 150, attention: 64, dropout: 0.2}
schedule: {steps: 12000, learning_rate: 0.0015, embedding_rate: 0.003, weight_decay: 0.05, warmup_steps: 300}
hardware: {accelerator: gpu}
precision: auto
clip: 5.0
validate_steps: 1000
checkpoint_seconds: 300
