"""Networks, and the frozen models that a search reads."""
