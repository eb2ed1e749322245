"""A glossary: its entries, its patterns, and where its terms stand in a text."""
