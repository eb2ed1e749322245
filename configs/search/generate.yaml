# Writing to a brief: the generator's own beam search, and a constrained one only where that breaks a rule.
task: generate
models:
  generator: HuggingFaceTB/SmolLM2-1.7B-Instruct
precision: auto
terms:
  answer:
    weight: 1
    prompt:
      instruction: You are a skilled writer. Reply with just the text that is asked for, with no comment.
      ask: "{source}"
      cue: "Answer:"
  fluency: {weight: 0.02}  # if a language model is named
beam: {width: 4, patience: 4}
methods:
  g2lc: {beam: dba, steps: 0, by_gradient: 0, probes: 0, reach: 1, jumps: 0}
  cgmh: {steps: 100, shortlist: 10}
  upsa: {shortlist: 10}
batch: 16
