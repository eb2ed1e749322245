# CGMH's correction with WMA: times the average of each word's best cosine to the source.
base: correct-cgmh
terms:
  word_match: {weight: 1, over: mean}
