# Correction by the small model's own suggestions and the dictionary, with no second opinion.
base: correct
masked_lm: null
terms:
  fluency: {weight: 0}
  edits: {first: 4}
  length: {weight: 0}
methods:
  g2lc: {doubts: 0}
