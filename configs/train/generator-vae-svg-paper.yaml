# VAE-SVG-eq at about its paper's size, for a GPU.
base: generator-vae-svg
shape: {width: 600, layers: 2, latent: 1100, dropout: 0.3}
data: {vocabulary: 30000}
schedule: {minutes: null, steps: 100000, learning_rate: 0.0005, embedding_rate: 0.001, warmup_steps: 2000}
