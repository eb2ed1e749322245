# Correction on pretrained models. Prompted, the first suggests a whole sentence; unprompted, it judges fluency.
# A masked language model proposes what only later words show to be wrong, and gives its evidence on every edit.
base: correct-generator
models:
  generator: HuggingFaceTB/SmolLM2-360M-Instruct
  lm: HuggingFaceTB/SmolLM2-360M-Instruct
masked_lm: &masked distilbert/distilroberta-base
precision: auto
terms:
  cloze: {weight: 1.5, model: *masked}
  edits: {weight: 0.25, first: 54, rival: -3}
  length: {weight: 1}
  misspelt: {weight: 20}
