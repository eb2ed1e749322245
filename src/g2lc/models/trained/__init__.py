"""The networks that are trained here, frozen for the search."""
