# Paraphrase on a language model, with a recognizer if one is named (equation 12).
task: paraphrase
keep: [names, numbers, negation, kind]
terms:
  fluency: {weight: 1}
  recognizer: {weight: 6}
  overlap: {weight: 20, free: 0.5, unchanged: 1}
  dropped: {weight: 20}
  repetition: {weight: 4}
methods:
  g2lc: {start: bare, steps: 8, reach: 1, jumps: 0}
batch: 32
