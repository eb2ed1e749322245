# Keywords to sentence on any prompted generator alone.
base: keywords-fast
terms:
  fluency: {weight: 0}
  length: {weight: 2, words: 11}
  repetition: {weight: 3}
beam: {margin: 4, patience: 3, finalists: 6}
methods:
  g2lc: {beam: gbs, enough: null, regrow: 0, by_gradient: 1, reach: 1, donors: 4}
