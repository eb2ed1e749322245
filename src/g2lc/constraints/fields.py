"""The request's fields are declared in `g2lc.request`."""

from g2lc.request import FIELDS

__all__ = ["FIELDS"]
