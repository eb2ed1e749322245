"""The loss that a search lowers: a weighted sum of terms."""
