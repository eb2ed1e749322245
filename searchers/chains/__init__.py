"""What the editors that walk from one sentence to the next share. Each step serves all rows of a batch."""
