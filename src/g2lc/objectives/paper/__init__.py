"""The loss of G2LC as the paper prints it: equations 1, 2, 4 to 6 and 11."""
