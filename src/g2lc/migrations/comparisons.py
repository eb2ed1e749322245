"""The options that releases 1 to 3 stored with the runs of a comparison."""

from dataclasses import replace

from g2lc.recipe import Options


def as_then_stored(options: Options) -> list[Options]:
    """Return each form in which these options may have been stored.

    A comparison on a user's models was stored as if `--precision 32` had been given.
    """
    if options.precision is None and options.named():
        return [options, replace(options, precision=32)]
    return [options]
