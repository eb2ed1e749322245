# UPSA as published: fluency x keyword similarity^8 x (1.01 - BLEU to the source), annealed for each word.
base: paraphrase-cgmh
method: upsa
terms:
  word_match: {weight: 8, over: keywords}
  diversity: {weight: 1}
methods:
  upsa: {per_word: true, temperature: 0.03}
