# Equations 12 and 13 as printed, and Algorithm 1. Name a language model, and a recognizer or a generator.
task: paraphrase
method: g2lc-paper
keep: [kind]
terms:
  fluency: {weight: 1}
  recognizer: {kind: recognizer, weight: 2, log: false, both_ways: false, guard: 0}
  generator: {weight: 2}
  overlap: null
  dropped: null
  length: null
  edits: null
  question: null
  critic: null
  grammar: null
  repetition: null
