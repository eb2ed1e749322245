# `g2lc` with no backward pass. Word edits pick places by surprise alone, and words by the proposal model alone.
# With a chat model, the drafter `repair` takes its words at random.
methods:
  g2lc: {by_gradient: 0, probes: 0}
