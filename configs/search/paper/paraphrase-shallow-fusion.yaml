# Shallow fusion: a generator from another domain, with a language model of this one in each step of its beam.
base: paraphrase-paper
method: shallow-fusion
models: {lm: runs/quora-lm, generator: runs/snli-generator}
terms: {generator: {weight: 1}, fluency: {weight: 0.2}, recognizer: null}
methods:
  shallow-fusion: {width: 5}
