# Correction by a generator's suggestion and word edits, each of which must pay for itself. It asks no critic.
base: correct
terms:
  edits: {weight: 0.8, respell: 0, content: 3.5, first: 7, words: 12, rival: 0}
  length: {weight: 1.5, share: 1}  # or deleting a word would pay just by making the sentence shorter
  misspelt: {weight: 10}
methods:
  g2lc: {word_edits: true, start: suggestion, enough: null, steps: 1, places: 2, shortlist: 5, probes: 0}
