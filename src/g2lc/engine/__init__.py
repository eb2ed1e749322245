"""The way of a request, in order: `reading`, `planning`, `answering` and `joining`. `engine` runs them for many rows."""
