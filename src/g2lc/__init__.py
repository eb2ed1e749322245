"""Write sentences under constraints by gradient-guided editing.

>>> import g2lc
>>> g2lc.load().keywords(["police", "central bank"]).output  # doctest: +SKIP
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from g2lc.errors import (
    ConfigError,
    DataError,
    G2LCError,
    ModelError,
    RejectedError,
    RequestError,
    WriterDownError,
    WriterError,
)

if TYPE_CHECKING:
    from g2lc.api import Editor, load, train
    from g2lc.constraints.constraint import Constraint
    from g2lc.objectives.term import Term
    from g2lc.objectives.vector_term import VectorTerm
    from g2lc.request import Request
    from g2lc.result import MeaningChange, Result, Verification
    from g2lc.searchers.interface import Searcher
    from g2lc.searchers.view import Draft, ProblemView
    from g2lc.text.sentence import Sentence

__version__ = "4.0.0"  # release N is N.0.0; setup.cfg reads it from here
__all__ = [
    "ConfigError",
    "Constraint",
    "DataError",
    "Draft",
    "Editor",
    "G2LCError",
    "MeaningChange",
    "ModelError",
    "ProblemView",
    "RejectedError",
    "Request",
    "RequestError",
    "Result",
    "Searcher",
    "Sentence",
    "Term",
    "VectorTerm",
    "Verification",
    "WriterDownError",
    "WriterError",
    "load",
    "train",
]
_MODULES = {
    "Constraint": "g2lc.constraints.constraint",
    "Draft": "g2lc.searchers.view",
    "Editor": "g2lc.api",
    "MeaningChange": "g2lc.result",
    "ProblemView": "g2lc.searchers.view",
    "Request": "g2lc.request",
    "Result": "g2lc.result",
    "Searcher": "g2lc.searchers.interface",
    "Sentence": "g2lc.text.sentence",
    "Term": "g2lc.objectives.term",
    "VectorTerm": "g2lc.objectives.vector_term",
    "Verification": "g2lc.result",
    "load": "g2lc.api",
    "train": "g2lc.api",
}


def __getattr__(name: str) -> Any:
    """Import a public name at its first use, so that the command can set up its process before the slow imports."""
    if name not in _MODULES:
        raise AttributeError(f"module 'g2lc' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
