# VAE-SVG-eq (Gupta et al. 2018).
shape: {architecture: vae-svg, layers: 1, width: 256}
clip: 25.0
