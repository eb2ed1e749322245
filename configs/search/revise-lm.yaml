# Revision on a language model alone, under which a word costs more than under a generator that has seen the source.
base: revise
models: null
terms:
  edits: {weight: 0.7}
  dropped: {weight: 1.5}
  length: {weight: 2.5}
