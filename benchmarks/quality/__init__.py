"""The quality of the default recipes' text, beside the peer's."""
