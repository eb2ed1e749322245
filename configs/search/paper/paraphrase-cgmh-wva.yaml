# CGMH with KW + WVA: times the average of each word's best cosine to the source.
base: paraphrase-cgmh-kw
terms:
  word_match: {weight: 1, over: mean}
