# UPSA, weighted for iBLEU on the word vectors of our language model. A loss for each word rewards repetition.
base: paraphrase-upsa
terms:
  word_match: {weight: 16}
  every_word: {kind: word_match, weight: 60, over: mean}
  repetition: {weight: 8, words: 1}
methods:
  upsa: {shortlist: 20}
