"""Writers that take chat messages and give back only text: a server's model, or a user's function."""
