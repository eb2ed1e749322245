# Keywords to a cheerful sentence: the fast recipe, steered by a sentiment classifier.
base: keywords-fast
terms:
  classifier: {model: distilbert/distilbert-base-uncased-finetuned-sst-2-english, label: positive, weight: 4}
beam: {finalists: 8}
methods:
  g2lc: {steps: 3, shortlist: 30, keep: 2, probes: 2, regrow: 4}
