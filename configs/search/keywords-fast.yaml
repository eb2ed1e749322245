# Keywords to sentence with one model and less search.
base: keywords-generator
beam: {width: 6, finalists: 3}
methods:
  g2lc: {beam: dba}
