# Revision on pretrained models. A masked language model proposes words. A causal one judges how the text reads, and
# an entailment model whether it still says the same. The classifier is loaded only for a request with `toward`.
task: revise
models:
  lm: HuggingFaceTB/SmolLM2-360M-Instruct
  recognizer: cross-encoder/nli-MiniLM2-L6-H768
masked_lm: FacebookAI/roberta-base
precision: auto
keep: [names, numbers, negation, markup, quantities]
terms:
  fluency: {weight: 1}
  generator: {weight: 0.5, prompt: {ask: "Rewrite: {source}", cue: "Rewritten:"}}
  recognizer: {weight: 1.5}
  toward: {weight: 2, classifier: distilbert/distilbert-base-uncased-finetuned-sst-2-english}
  edits: {weight: 0.7, respell: 1, grammar: 1, content: 2}
  dropped: {weight: 1.5}
  length: {weight: 1.5, share: 1}  # or deleting a word would pay just by making the text shorter
  repetition: {weight: 3, words: 1}
beam: {width: 4, patience: 3, repeats: true}
methods:
  g2lc: {start: repair, steps: 0, reach: 1, jumps: 0}
  cgmh: {steps: 100, shortlist: 10}
  upsa: {shortlist: 10}
batch: 32
