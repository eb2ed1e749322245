"""Comparisons of methods: running them, and reporting on them."""
