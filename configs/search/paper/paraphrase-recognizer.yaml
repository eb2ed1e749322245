# Paraphrase on a language model and a recognizer (equation 12).
base: paraphrase-lm
models: {lm: runs/quora-lm, recognizer: runs/recognizer}
terms:
  recognizer: {weight: 6}
  dropped: {weight: 9}
