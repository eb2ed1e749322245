# Paraphrase as the code of CGMH's authors runs it: the keywords stay, and the words must be like the source's.
base: paraphrase-cgmh-wva
method: cgmh-authors
methods:
  cgmh-authors: {steps: 100, floor: 0.1, stop_bleu: 0.55}
