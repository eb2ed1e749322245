# Algorithm 1 from the bare keywords, on the language model's mean loss for each token and no other term.
task: keywords
method: g2lc-paper
terms: {fluency: {weight: 1, mean: true}, length: null, repetition: null}
methods:
  g2lc-paper: {steps: 50}
