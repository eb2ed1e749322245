# The default recipe on a model of half the size, with less search: the first draft that passes is taken.
base: keywords
models: {generator: HuggingFaceTB/SmolLM2-1.7B-Instruct}
batch: 12  # its KV cache is nearly three times as large
methods:
  g2lc: {enough: 0}
