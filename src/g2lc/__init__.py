"""Write sentences under constraints by gradient-guided editing.

>>> import g2lc
>>> g2lc.load().keywords(["police", "central bank"]).output  # doctest: +SKIP
"""

from g2lc.api import Editor, load, train
from g2lc.constraints.constraint import Constraint
from g2lc.errors import ConfigError, DataError, G2LCError, ModelError, RejectedError, RequestError
from g2lc.objectives.term import Term
from g2lc.result import Result

__version__ = "3.0.0"  # release N is N.0.0; setup.cfg reads it from here
__all__ = [
    "ConfigError",
    "Constraint",
    "DataError",
    "Editor",
    "G2LCError",
    "ModelError",
    "RejectedError",
    "RequestError",
    "Result",
    "Term",
    "load",
    "train",
]
