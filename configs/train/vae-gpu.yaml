# The sentence VAE on all of Quora.
data: {source: "sentence-transformers/quora-duplicates:pair-class", vocabulary: 30000, batch: 256, workers: 4}
shape: {width: 768, latent: 128}
schedule: {steps: 30000, learning_rate: 0.001, embedding_rate: 0.002, weight_decay: 0.02, warmup_steps: 300}
hardware: {accelerator: gpu}
precision: auto
clip: 25.0
validate_steps: 2000
checkpoint_seconds: 300
