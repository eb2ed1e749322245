# CGMH with KW + WVA, weighted for iBLEU on the word vectors of our language model.
base: paraphrase-cgmh-wva
terms:
  word_match: {weight: 60}
  length: {weight: 4, share: 0.85}
methods:
  cgmh: {stop_bleu: 0.7}
