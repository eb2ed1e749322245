# Keywords to sentence on a language model alone, as in the paper.
task: keywords
terms:
  fluency: {weight: 1}
  length: {weight: 6, words: 12}
  repetition: {weight: 4}
beam: {width: 10}
methods:
  g2lc: {beam: gbs}
batch: 64
