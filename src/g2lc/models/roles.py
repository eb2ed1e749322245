"""The roles that models play in a run. This module loads nothing heavy."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

# A term of these kinds takes the run's model for this role, and is left out where there is none.
_ROLE_OF_KIND = {
    "fluency": "lm",
    "word_match": "lm",
    "generator": "generator",
    "answer": "generator",
    "revision": "generator",
    "critic": "generator",
    "grammar": "generator",
    "recognizer": "recognizer",
    "meaning": "recognizer",
}


@dataclass(frozen=True)
class Models:
    """A folder or a Hugging Face name for each role."""

    lm: str | None = None
    backward_lm: str | None = None
    generator: str | None = None
    recognizer: str | None = None

    def by_role(self) -> dict[str, str]:
        """Return the name of the model for each role that has one."""
        return {role: name for role, name in asdict(self).items() if name}


def role_of(name: str, term: object) -> str | None:
    """Return the role of the model that a recipe's term works with, or None if it has none or is dropped."""
    if not isinstance(term, Mapping):
        return None
    kind = term.get("kind", name)
    return _ROLE_OF_KIND.get(kind) if isinstance(kind, str) else None


def roles_in_use(terms: Mapping[str, Any]) -> set[str]:
    """Return the roles whose models a run with these terms loads. A term with a `model` of its own takes none."""
    roles = {"backward_lm"}  # methods use it, and no term does
    for name, term in terms.items():
        role = role_of(name, term)
        if role and "model" not in term:
            roles.add(role)
    return roles
