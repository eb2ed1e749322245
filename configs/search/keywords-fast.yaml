# Keywords to sentence with one model and less search.
base: keywords-generator
beam: {width: 6, patience: 3, finalists: 3}
methods:
  g2lc: {steps: 1, regrow: 0}
