# Keywords to sentence on pretrained models. One network is both the prompted generator, which knows the
# task, and the unprompted judge of fluency, which knows what is plausible. A second writes rival drafts.
task: keywords
models:
  generator: HuggingFaceTB/SmolLM2-360M
  lm: HuggingFaceTB/SmolLM2-360M
terms:
  generator:
    weight: 1
    prompt:
      instruction: Each sentence below is correct English, makes sense, and uses all of the given words.
      ask: "Words: {keywords}"
      alone: &alone "Write a sentence with the following words: {keywords}."
      examples:
        - {keywords: "storm, ferry, cancelled", answer: "The ferry to the island was cancelled because of the storm."}
        - {keywords: "book, class, read, teacher", answer: "A teacher reads a book to the children in her class."}
        - {keywords: "rather, prices, talks, likely", answer: "Prices are likely to rise rather quickly if the talks fail."}
        - {keywords: "fence, kick, garden, boy, ball", answer: "A boy kicks a ball over the fence and into the garden."}
        - {keywords: "profits", answer: "The company said that its profits rose last year."}
        - {keywords: "knife, kitchen, cut, bread", answer: "A woman cuts the bread with a knife in the kitchen."}
        - {keywords: "still, whether, sentenced, appeal", answer: "He was sentenced in May, and it is still unclear whether he will appeal."}
        - {keywords: "bus, wait, rain", answer: "Two students are waiting for the bus in the rain."}
  fluency: {weight: 1}
  drafts:
    kind: generator
    weight: 0
    model: google/flan-t5-base
    prompt: {ask: *alone}
  # About what an ordinary word costs, so that the shortest way to jam the keywords together does not win.
  length: {weight: 4, words: 13}
  repetition: {weight: 6, words: 0.6}
beam: {width: 8, patience: 4, finalists: 6}
methods:
  g2lc: {beam: dba, steps: 3, places: 1, shortlist: 10, keep: 1, probes: 0, reach: 1, regrow: 6, enough: 66, one_writer: 60}
  cgmh: {steps: 100, shortlist: 10}
batch: 32
