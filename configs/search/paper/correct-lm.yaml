# Correction on a language model alone: an edit is made only where it gains more than it costs.
task: correct
keep: [names, numbers, negation, markup, quantities]
terms:
  fluency: {weight: 1}
  edits: {weight: 4, respell: 0.2, grammar: 1.5, content: 7, first: 1}
  misspelt: {weight: 10}
methods:
  g2lc: {start: suggestion, steps: 4, places: 5}
  cgmh: {steps: 100}
batch: 32
