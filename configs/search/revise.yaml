# Revision on pretrained models. A masked language model proposes words, and a generator that is told the rules judges
# the candidates and adds one of its own. The classifier is loaded only for a request with `toward`.
task: revise
models:
  generator: HuggingFaceTB/SmolLM2-1.7B-Instruct
  recognizer: cross-encoder/nli-MiniLM2-L6-H768
masked_lm: FacebookAI/roberta-base
precision: auto
keep: [names, numbers, negation, markup, quantities]
terms:
  revision:
    weight: 1
    prompt:
      instruction: Edit the text as told. Change as little as you can, keep its meaning, and write a complete sentence.
      ask: "{source}\n{keywords}"
      cue: "Edited:"
      examples:
        - source: The council finally approved the rather costly plan on Monday after a long debate.
          keywords: Shorten it to 8 words.
          answer: The council approved the costly plan on Monday.
        - {source: We need to fix the roof before winter., keywords: Do not use "fix"., answer: We need to repair the roof before winter.}
        - {source: The shop sells bread and cheese., keywords: Use the word "fresh"., answer: The shop sells fresh bread and cheese.}
        - {source: "the room was dirty and nobody cared.", keywords: Make it positive., answer: "the room was clean and everybody cared."}
        - {source: I love how quickly they fixed my bike!, keywords: Make it negative., answer: I hate how slowly they fixed my bike!}
        - source: Lena Ortiz, who has led the firm since 2011, said in an interview that sales were rising.
          keywords: Shorten it to 7 words.
          answer: Lena Ortiz said that sales were rising.
  fluency: {weight: 1}  # if a language model is named
  recognizer: {weight: 1.5, both_ways: false}
  toward: {weight: 2, classifier: distilbert/distilbert-base-uncased-finetuned-sst-2-english}
  edits: {weight: 0.3, respell: 1, grammar: 1, content: 2}
  dropped: {weight: 0.5}
  length: {weight: 0.5, share: 1}  # or deleting a word would pay just by making the text shorter
  repetition: {weight: 3, words: 1}
beam: {width: 4, patience: 3, repeats: true}
methods:
  g2lc: {start: repair, steps: 0, reach: 1, jumps: 0}
  cgmh: {steps: 100, shortlist: 10}
  upsa: {shortlist: 10}
batch: 16
