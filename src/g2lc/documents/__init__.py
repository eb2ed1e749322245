"""Files of prose: a parser for each format says what is prose, and edits to it are splices of the source."""
