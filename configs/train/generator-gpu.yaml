# The pointer-generator on all of Quora's duplicates.
data: {source: "sentence-transformers/quora-duplicates:pair-class", vocabulary: 10000, batch: 256, workers: 4}
shape: {width: 512, dropout: 0.3}
schedule: {steps: 12000, learning_rate: 0.0015, embedding_rate: 0.002, weight_decay: 0.08, warmup_steps: 300}
hardware: {accelerator: gpu}
precision: auto
clip: 25.0
validate_steps: 1000
checkpoint_seconds: 300
