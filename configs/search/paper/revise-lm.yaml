# Revision on a language model alone. Nothing judges the sense, so the source's words are dear.
task: revise
keep: [names, numbers, negation, markup, quantities]
terms:
  fluency: {weight: 1}
  recognizer: {weight: 1.5, both_ways: false}
  toward: {weight: 2}
  edits: {weight: 0.7, respell: 1, grammar: 1, content: 2}
  dropped: {weight: 1.5}
  length: {weight: 2.5, share: 1}
  repetition: {weight: 3, words: 1}
beam: {width: 4, patience: 3, repeats: true}
methods:
  g2lc: {start: suggestion, enough: 0, steps: 2}
  cgmh: &chain {steps: 100, shortlist: 10}
  upsa: *chain
