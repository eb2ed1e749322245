# The study on the default model with more rows. In the same seconds a GPU takes far more steps.
base: modern
stages:
  keywords: {rows: 400}
  paraphrase: {rows: 400}
  repairs: {rows: 400}
