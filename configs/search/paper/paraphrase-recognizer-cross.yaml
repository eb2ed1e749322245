# Equation 12 with a recognizer that learnt from SNLI's entailments, and has seen no paraphrase.
base: paraphrase-recognizer
models: {recognizer: runs/snli-recognizer}
