# CGMH with KW + ST: times the cosine between sentence embeddings.
base: paraphrase-cgmh-kw
terms:
  sentence_match: {weight: 1, model: sentence-transformers/all-MiniLM-L6-v2}
