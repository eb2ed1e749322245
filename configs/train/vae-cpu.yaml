# The sentence VAE on a laptop.
data: {source: "sentence-transformers/quora-duplicates:pair-class", vocabulary: 12000, batch: 64, max_tokens: 40}
shape: {width: 256, latent: 96}
schedule: {minutes: 8, learning_rate: 0.003, embedding_rate: 0.007, weight_decay: 0.02}
validate_steps: 2000
precision: auto
