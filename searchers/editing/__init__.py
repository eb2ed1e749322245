"""The parts of an editor: edits, their proposers, and the choice among them."""
