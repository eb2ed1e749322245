# Keywords to sentence on a prompted generator alone, under which a word costs less than under two models.
base: keywords
terms:
  fluency: {weight: 0}
  drafts: null
  length: {weight: 2, words: 11}
  repetition: {weight: 3}
methods:
  g2lc: {enough: null}
