# Paraphrase on a trained generator (equation 13), with a language model and a recognizer if they are named.
task: paraphrase
models: {lm: runs/quora-lm, generator: runs/generator}
keep: [names, numbers, rare, negation, kind, markup, quantities]
terms:
  generator: {weight: 1}
  fluency: {weight: 0.15}
  recognizer: {weight: 1}
  overlap: {weight: 2, free: 0.5, unchanged: 5}
  dropped: {weight: 2.4, added: 0.75}
  length: {weight: 1.2, share: 0.85}
  question: {weight: 3}
  repetition: {weight: 3, words: 0.5}
beam: {width: 10, patience: 3, margin: 8, finalists: 12, fresh: 0.02}
methods:
  g2lc: {beam: dba, steps: 2}
  beam: {width: 5}
batch: 64
