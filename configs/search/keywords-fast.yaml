# Keywords to sentence on a small model. Prompted, it writes; unprompted, it judges what is plausible.
task: keywords
models:
  generator: HuggingFaceTB/SmolLM2-360M
  lm: HuggingFaceTB/SmolLM2-360M
precision: auto
terms:
  generator:
    weight: 1
    prompt:
      instruction: Each sentence below is correct English, makes sense, and uses all of the given words.
      ask: "Words: {keywords}"
      alone: "Write a sentence with the following words: {keywords}."
      examples:
        - {keywords: "storm, ferry, cancelled", answer: "The ferry to the island was cancelled because of the storm."}
        - {keywords: "lamp, moth, circle, porch", answer: "A moth circles the lamp on the porch."}
        - {keywords: "rather, prices, talks, likely", answer: "Prices are likely to rise rather quickly if the talks fail."}
        - {keywords: "hedge, kick, garden, boy, ball", answer: "A boy kicks a ball over the hedge and into the garden."}
        - {keywords: "still, whether, sentenced, appeal", answer: "He was sentenced in May, and it is still unclear whether he will appeal."}
        - {keywords: "tram, wait, drizzle", answer: "Two students are waiting for the tram in the drizzle."}
  fluency: {weight: 0.5}
  length: {weight: 2.5, words: 10}
  repetition: {weight: 5, words: 0.6}
beam: {width: 8, patience: 4, finalists: 4, margin: 6}
methods:
  g2lc:
    {free: 0, beam: dba, enough: 48, steps: 1, regrow: 5, places: 1, by_gradient: 0, shortlist: 10, keep: 1,
     probes: 0, reach: 0, donors: 0}
  cgmh: {steps: 100, shortlist: 10}
batch: 32
