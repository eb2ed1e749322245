# Revision on small models.
base: revise
models: {generator: HuggingFaceTB/SmolLM2-360M-Instruct}
masked_lm: distilbert/distilroberta-base
