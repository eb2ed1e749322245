"""How each task turns a request into sentences to search for."""
