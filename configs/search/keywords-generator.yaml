# Keywords to sentence on a prompted generator alone, under which a word costs less than under two models.
base: keywords
terms:
  fluency: {weight: 0}
  drafts: null
  length: {weight: 2, words: 11}
  repetition: {weight: 3}
beam: {margin: 4, patience: 3}
methods:
  g2lc: {beam: gbs, steps: 1, regrow: 0, enough: null, one_writer: null}
