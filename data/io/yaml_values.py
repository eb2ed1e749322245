"""Rules in YAML, in which every scalar is text: "no", "off" and "1.10" are words there."""

from pathlib import Path
from typing import Any

import yaml

from g2lc.data.io.lines import read_rules_text
from g2lc.errors import DataError
from g2lc.support.limits import NESTING
from g2lc.support.settings import count_values

_TOO_DEEP = f"it is nested deeper than the limit of {NESTING}"


class _Loader(yaml.BaseLoader):
    """A loader that refuses tags and deep nesting as soon as it meets them."""

    def fetch_tag(self) -> None:
        """Refuse a tag. It would vanish, and with it the ban in `avoid: [!]`."""
        raise ValueError(f"put what starts with ! in quotes, at line {self.line + 1}")

    def fetch_flow_collection_start(self, kind: Any) -> None:
        """Refuse a bracket past the limit. The scanner's time grows with the square of the depth."""
        if self.flow_level >= NESTING:
            raise ValueError(_TOO_DEEP)
        super().fetch_flow_collection_start(kind)

    def add_indent(self, column: int) -> bool:
        """Refuse an indentation past the limit."""
        is_deeper = super().add_indent(column)
        if len(self.indents) > NESTING:
            raise ValueError(_TOO_DEEP)
        return bool(is_deeper)


def parse_yaml(text: str, name: str) -> Any:
    """Return a text's mappings, lists and strings. Raises `DataError`, also for a key that is given twice."""
    try:
        loader = _Loader(text)
        node = loader.get_single_node()
        if node is None:
            return None
        _depth(node, 0, {})
        count_values(node, {})
        return loader.construct_document(node)
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise DataError(f"{name} is not valid YAML: {' '.join(str(error).split())}") from None


def _depth(node: yaml.Node, above: int, known: dict[int, int]) -> int:
    """Return how many levels a node has, with its aliases expanded. Raises ValueError past the limit.

    `above` is the number of levels over the node, and `known` holds the depths found so far.
    """
    if isinstance(node, yaml.ScalarNode):
        return 0
    if id(node) not in known and above < NESTING:
        children = node.value
        if isinstance(node, yaml.MappingNode):
            children = [child for pair in node.value for child in pair]
        known[id(node)] = 1 + max((_depth(child, above + 1, known) for child in children), default=0)
    if above + known.get(id(node), 1) > NESTING:
        raise ValueError(_TOO_DEEP)
    return known[id(node)]


def with_nulls(values: Any) -> Any:
    """Return a glossary's values with None for each `~` and `null`, which leave a term with no replacement."""
    if isinstance(values, dict):
        return {term: with_nulls(value) for term, value in values.items()}
    if isinstance(values, list):
        return list(map(with_nulls, values))
    return None if values in ("~", "null") else values


def read_yaml(path: Path, encoding: str | None = None) -> Any:
    """Return the values of a YAML file, as `parse_yaml` does."""
    return parse_yaml(read_rules_text(path, encoding), str(path))
