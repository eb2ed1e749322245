# Writing to a brief on a small model.
base: generate
models: {generator: HuggingFaceTB/SmolLM2-360M-Instruct}
