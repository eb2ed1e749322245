# Correction on a language model alone: an edit is made only where it gains more than it costs.
task: correct
keep: [names, numbers, negation]
terms:
  fluency: {weight: 1}
  edits: {weight: 6, respell: 0.3, grammar: 1.3, content: 5}
methods:
  g2lc: {start: bare, steps: 8, places: 5, reach: 1, jumps: 0}
batch: 32
