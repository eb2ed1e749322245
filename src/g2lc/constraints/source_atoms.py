"""The placeholders, code and URLs that a new text may copy from its source. No ban reaches into them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from g2lc.text.markup import inline_markup

if TYPE_CHECKING:  # `g2lc check` finds bans without loading pydantic
    from g2lc.request import Request

_SHORTEST_START = 2  # characters, by which the start of an atom is known
_FILLER = "\ufffc"  # Unicode's stand-in for an object: no word, and no mark that anyone bans


class SourceAtoms:
    """Hides atoms from a ban, so that one on "user" allows `{user}`."""

    def __init__(self, atoms: Iterable[str] = ()) -> None:
        self._atoms = sorted(dict.fromkeys(atoms), key=len, reverse=True)

    @classmethod
    def of(cls, request: "Request") -> "SourceAtoms":
        """Return the atoms of a source to write from, but for those that `avoid` names whole."""
        if not request.writes_freely or not (request.avoid or request.glossary):
            return cls()
        atoms = (request.source[span.start : span.stop] for span in inline_markup(request.source) if span.is_atom)
        return cls(atom for atom in atoms if atom not in request.avoid)

    def blanked(self, text: str) -> str:
        """Return the text with a filler in the place of each atom."""
        for atom in self._atoms:
            text = text.replace(atom, _FILLER * len(atom))
        return text

    def finished(self, prefix: str) -> str:
        """Return the start of a text, with the rest of an atom that it may end inside, as "Hi {user" does."""
        for atom in self._atoms:
            start = prefix.rfind(atom[:_SHORTEST_START])
            if start >= 0 and atom.startswith(prefix[start:]):
                return prefix[:start] + atom
        return prefix


NO_ATOMS = SourceAtoms()
