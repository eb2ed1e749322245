# Paraphrase on a language model alone. It knows nothing of meaning, so the source's content words are dear.
task: paraphrase
keep: [names, numbers, rare, negation, kind, markup, quantities]
terms:
  fluency: {weight: 1}
  overlap: {weight: 4, free: 0.6, unchanged: 5}
  dropped: {weight: 20, added: 0.75}
  length: {weight: 4, share: 0.85}
  edits: {weight: 1.5, content: 1.5}
  question: {weight: 15}
  repetition: {weight: 4}
methods:
  g2lc: {start: bare, steps: 3, places: 6}
  cgmh: {steps: 100}
batch: 64
