# CGMH with KW + WVM: times the least of each word's best cosine to the source.
base: paraphrase-cgmh-kw
terms:
  word_match: {weight: 1, over: least}
