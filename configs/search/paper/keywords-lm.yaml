# Keywords to sentence on a language model alone, as in the paper.
task: keywords
terms:
  fluency: {weight: 1}
  length: {weight: 6, words: 12}
  repetition: {weight: 4}
beam: {width: 10, margin: 4, patience: 3}
methods:
  # Under a language model alone the gradient adds little to the model's own surprise, so little is spent on it.
  g2lc: {beam: gbs, by_gradient: 0.3, probes: 2}
batch: 64
