# The same editor with no backward pass: places by surprise alone, and words by the lead model alone.
methods:
  g2lc: {by_gradient: 0, probes: 0}
