# Keywords to sentence by a constrained beam and word edits, on a small generator and with no critic.
base: keywords
models: {generator: HuggingFaceTB/SmolLM2-360M}
terms:
  critic: null
  length: {weight: 2, words: 11}
beam: {width: 8, margin: 4, finalists: 6}
methods:
  g2lc: {word_edits: true, start: beam, enough: null, beam: gbs, steps: 1, places: 1, shortlist: 10, probes: 0}
