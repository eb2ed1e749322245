# Keywords to sentence on a pretrained model. It first writes freely, which is enough for most rows. Only where that
# scores badly does a constrained beam search follow, and only where that does too, an editing step.
task: keywords
models:
  generator: HuggingFaceTB/SmolLM2-1.7B-Instruct
  lm: HuggingFaceTB/SmolLM2-1.7B-Instruct
precision: auto
terms:
  generator:
    weight: 1
    prompt:
      instruction: Write one natural, complete sentence that makes sense and uses all of the words, in any order.
      ask: "Words: {keywords}"
      alone: "Write a sentence with the following words: {keywords}."
      examples:
        - {keywords: "cancelled, ferry, storm", answer: "The ferry to the island was cancelled because of the storm."}
        - {keywords: "lamp, moth, circle, porch", answer: "A moth circles the lamp on the porch."}
        - {keywords: "rather, whether, tariffs", answer: "It is still rather unclear whether the tariffs will work."}
  fluency: {weight: 0}
  # Less than a word costs, so a fragment loses, but a complete sentence gains nothing by padding.
  length: {weight: 1.5, words: 8}
  repetition: {weight: 3, words: 0.5}
beam: {width: 7, patience: 4, finalists: 3, margin: 6}
methods:
  g2lc:
    {free: 1, one_writer: 8, beam: dba, enough: 13, steps: 1, regrow: 4, places: 1, by_gradient: 0, shortlist: 10,
     keep: 1, probes: 0, reach: 0, donors: 0}
  cgmh: {steps: 100, shortlist: 10}
batch: 32
