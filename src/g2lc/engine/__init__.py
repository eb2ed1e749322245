"""The way of a request, in order: `reading`, `planning`, `answering`, `joining`. `engine` runs them for many rows."""
