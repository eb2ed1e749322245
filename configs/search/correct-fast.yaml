# Correction with one reading of each sentence by the small model, and no judge of fluency.
base: correct
terms:
  fluency: {weight: 0}
  cloze: {weight: 2}
  edits: {weight: 1, first: 10, rival: 2}
  length: {weight: 3}
methods:
  g2lc: {doubts: 2}
