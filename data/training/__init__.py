"""Training data: corpora, vocabularies and DataModules."""
