# CGMH with KW: the source's keywords stay.
base: paraphrase-cgmh
keep: [keywords, kind]
