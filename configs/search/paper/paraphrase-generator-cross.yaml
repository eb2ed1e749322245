# Equation 13 with a generator that learnt from SNLI's entailments, and has seen no paraphrase.
base: paraphrase-generator
models: {generator: runs/snli-generator}
