"""Readers of what earlier releases stored. They keep copies of the old rules, and read none of today's recipes."""
