"""What a request asks for, and whether a text gives it."""
