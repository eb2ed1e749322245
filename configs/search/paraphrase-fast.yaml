# Paraphrase with one small generator, under the same guard.
base: paraphrase
terms:
  generator: {for_questions: 1}
  second: null
beam: {width: 4, finalists: 3}
methods:
  g2lc: {steps: 0}
