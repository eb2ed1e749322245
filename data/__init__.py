"""Readers, writers, vocabulary training and DataModules."""
