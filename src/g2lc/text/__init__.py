"""Sentences, words and their forms."""
