# The default recipe on a model of half the size.
base: generate
models: {generator: HuggingFaceTB/SmolLM2-1.7B-Instruct}
batch: 4  # its KV cache is nearly three times as large
