"""Rules in YAML, in which every scalar is text: "no", "off" and "1.10" are words there."""

from pathlib import Path
from typing import Any

import yaml

from g2lc.data.io.lines import read_rules_text
from g2lc.errors import DataError
from g2lc.support.limits import NESTING
from g2lc.support.settings import count_values


class _Loader(yaml.BaseLoader):
    def fetch_tag(self) -> None:
        """A tag would vanish, and with it the ban in `avoid: [!]`."""
        raise ValueError(f"put what starts with ! in quotes, at line {self.line + 1}")

    def fetch_flow_collection_start(self, kind: Any) -> None:
        """The scanner's time grows with the square of the depth."""
        if self.flow_level >= NESTING:
            raise ValueError(f"it is nested deeper than the limit of {NESTING}")
        super().fetch_flow_collection_start(kind)


def parse_yaml(text: str, name: str) -> Any:
    """Mappings, lists and texts. A key that is given twice is refused."""
    try:
        loader = _Loader(text)
        node = loader.get_single_node()
        count_values(node, {})
        return loader.construct_document(node) if node else None
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        raise DataError(f"{name} is not valid YAML: {' '.join(str(error).split())}") from None


def with_nulls(values: Any) -> Any:
    """A glossary's values, in which `~` and `null` leave a term with no replacement."""
    if isinstance(values, dict):
        return {term: with_nulls(own) for term, own in values.items()}
    if isinstance(values, list):
        return list(map(with_nulls, values))
    return None if values in ("~", "null") else values


def read_yaml(path: Path, encoding: str | None = None) -> Any:
    return parse_yaml(read_rules_text(path, encoding), str(path))
