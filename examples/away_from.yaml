# Keeps a text off violence. Run it from the repository's root, where `kind` is found.
terms:
  peaceful:
    kind: examples/away_from.py:AwayFrom
    words: [killed, shooting, death, attack]
    weight: 60
methods:
  # Pick the places by the gradient, and let it rank a long shortlist of words.
  g2lc: {by_gradient: 2, shortlist: 200, probes: 4, steps: 6}
