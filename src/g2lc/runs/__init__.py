"""File runs: resumable, on any number of devices."""
