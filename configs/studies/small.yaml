# The study of the papers on tiny models and a few rows, with no pretrained model: a test that all of it runs.
base: papers
shrink:
  rows: 2
  steps: 2
  judge_sentences: 2000
  training: {data: {vocabulary: 300, vocabulary_sentences: 2000, valid_sentences: 16, batch: 8, window: 2}}
stages:
  cgmh-paraphrase: {entries: {KW + ST: null}}
  keywords-equal-time: null
  same-loss: null
  gradient-recognizer: null
  gradient-pretrained: null
