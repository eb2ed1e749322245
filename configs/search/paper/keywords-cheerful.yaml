# Keywords to a cheerful sentence: the small model, steered by a sentiment classifier.
base: keywords-generator
terms:
  classifier: {model: distilbert/distilbert-base-uncased-finetuned-sst-2-english, label: positive, weight: 4}
beam: {width: 6, finalists: 8}
methods:
  # A long shortlist costs little: the gradient ranks it all in one pass.
  g2lc: {beam: dba, steps: 3, places: 2, shortlist: 200, probes: 3}
