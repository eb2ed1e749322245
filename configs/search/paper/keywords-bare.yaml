# For a language model: g2lc starts from the bare keywords, as in the paper, and runs no beam search.
task: keywords
methods:
  g2lc: {start: bare}
