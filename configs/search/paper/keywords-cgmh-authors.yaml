# Keywords to sentence as the code of CGMH's authors runs it: on fluency alone, with a floor on length for the result.
task: keywords
method: cgmh-authors
terms: {fluency: {weight: 1}, length: null, repetition: null}
methods:
  cgmh-authors: {steps: 500, idle: true, floor: 0.5, floor_every: 10, least_words: 7}
