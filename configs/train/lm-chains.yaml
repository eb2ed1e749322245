# A language model that can also go on from a word with nothing before it, as sep-B/F needs.
chains: 0.5
