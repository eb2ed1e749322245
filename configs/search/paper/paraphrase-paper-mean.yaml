# The printed losses and Algorithm 1, with each likelihood as a mean for each token.
base: paraphrase-paper
terms:
  fluency: {mean: true}
  generator: {mean: true}
methods:
  g2lc-paper: {steps: 5, handicap: 0.7}
