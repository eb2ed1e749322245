# Correction as the code of CGMH's authors runs it: no sampler, but the likeliest edit at each position in turn.
base: correct-cgmh
method: cgmh-authors
methods:
  cgmh-authors: {steps: 30, rule: likeliest}
