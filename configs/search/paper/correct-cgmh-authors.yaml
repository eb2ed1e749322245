# Correction as the code of CGMH's authors runs it: no sampler, but the likeliest edit at each position in turn.
# Under a small language model, their factors delete every rare word, and lose to
# leaving the text alone. So they are lowered here, and a misspelt word has a cost.
base: correct-cgmh
method: cgmh-authors
terms: {misspelt: {weight: 10}}
methods:
  cgmh-authors: {steps: 30, rule: likeliest, factors: {variant: 0.03, insert: 0.01, replace: 0.03, delete: 1.0e-8}}
