"""`g2lc serve`: the tasks over HTTP, and a page to try them."""
