"""The drafters of a chat model. Each takes the pool of a search, and returns new drafts or none."""
