# Paraphrase on pretrained models: a prompted generator writes, and an entailment model guards the meaning.
task: paraphrase
models:
  generator: HuggingFaceTB/SmolLM2-360M-Instruct
  recognizer: cross-encoder/nli-MiniLM2-L6-H768
keep: [names, numbers, negation, kind]
terms:
  generator:
    weight: 1
    prompt:
      instruction: Rewrite the text in different words. Keep its whole meaning, and never answer it.
      ask: "Rewrite: {source}"
      alone: "Rewrite the sentence using different words: {source}"
      cue: "Rewritten:"
      examples:
        - {source: "How do I get better at chess?", answer: "How can I improve my chess?"}
        - {source: "The shop is not open on Sundays.", answer: "On Sundays the shop does not open."}
        - {source: "Which laptop should I buy for under $500?", answer: "What laptop should I get for less than $500?"}
        - {source: "We sold the car because it kept breaking down.", answer: "The car kept breaking down, so we sold it."}
        - {source: "Why do cats purr?", answer: "What makes cats purr?"}
  fluency: {weight: 0.3}
  recognizer: {weight: 4}
  overlap: {weight: 10, free: 0.4, unchanged: 1}
  dropped: {weight: 0.5}
  repetition: {weight: 2}
beam: {width: 8, patience: 4}
methods:
  g2lc: {beam: dba, steps: 2, places: 2, shortlist: 10, keep: 1, probes: 1, reach: 0}
  cgmh: {steps: 100, shortlist: 10}
batch: 8
