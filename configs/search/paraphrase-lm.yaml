# Paraphrase on a language model alone.
task: paraphrase
keep: [names, numbers, rare, negation, kind]
terms:
  fluency: {weight: 1}
  overlap: {weight: 20, free: 0.5, unchanged: 1}
  dropped: {weight: 20}
  repetition: {weight: 4}
methods:
  g2lc: {start: bare, steps: 8, reach: 1, jumps: 0}
batch: 32
