# Keywords to sentence with one model and less search.
base: keywords
terms:
  fluency: {weight: 0}
  drafts: null
  length: {weight: 2, words: 11}
  repetition: {weight: 3}
beam: {width: 6, patience: 3, finalists: 3}
methods:
  g2lc: {steps: 1, probes: 0, regrow: 0, enough: null}
