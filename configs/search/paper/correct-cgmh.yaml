# CGMH's correction with no constraint: fluency alone, with spellings and inflections among the candidates.
task: correct
method: cgmh
keep: []
terms: {fluency: {weight: 1}, edits: null, length: null, misspelt: null}
methods:
  cgmh: {steps: 100}
