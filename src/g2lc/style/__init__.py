"""A house style applied to documents: `finding` the terms and bans, `mending` them, and the files of a run."""
