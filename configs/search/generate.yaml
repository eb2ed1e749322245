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
      examples:
        - {source: "Write a slogan for a ferry line.\n\nUse the words \"Norda\". Use at most 6 words.", answer: "Cross in comfort with Norda"}
        - source: "Tell a tenant that the water will be off.\n\nUse the words \"{hour}\", \"{tenant}\". Write one sentence."
          answer: "Dear {tenant}, the water in your building will be off until {hour}."
        - source: "Describe this hotel.\n\nname: Villa Sol, cost: low, pets: no, close to: the harbour\n\nUse the words \"Villa Sol\", \"low\", \"the harbour\"."
          answer: "Villa Sol is a hotel with low prices, close to the harbour. It does not allow pets."
        - {source: "Write a sentence that shows 'seal' as an animal.", answer: "A grey seal lay on the rocks in the sun."}
  fluency: {weight: 0.02}  # if a language model is named
beam: {width: 4, patience: 4}
methods:
  g2lc: {beam: dba, steps: 0, by_gradient: 0, probes: 0, reach: 1, jumps: 0}
  cgmh: {steps: 100, shortlist: 10}
  upsa: {shortlist: 10}
batch: 16
