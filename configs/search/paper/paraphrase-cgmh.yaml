# CGMH's paraphraser with no constraint: the first sample whose BLEU to the source is under 55.
base: paraphrase-paper
method: cgmh
terms: {recognizer: null, generator: null}
methods:
  cgmh: {stop_bleu: 0.55}
