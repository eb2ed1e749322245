# The default recipe on a model of half the size.
base: keywords
models: {generator: HuggingFaceTB/SmolLM2-1.7B-Instruct}
