"""The rivals of G2LC: CGMH, UPSA, the beam searches and the others."""
