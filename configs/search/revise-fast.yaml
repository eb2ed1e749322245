# Revision with the smallest models, and no check of the meaning.
base: revise
models: {lm: HuggingFaceTB/SmolLM2-135M-Instruct, recognizer: null}
masked_lm: distilbert/distilroberta-base
