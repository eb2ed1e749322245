# The default recipe on a model of half the size.
base: revise
models: {generator: HuggingFaceTB/SmolLM2-1.7B-Instruct}
