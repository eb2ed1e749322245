"""The meaning check: whether a text says what its source says, and which words it lost or added."""
