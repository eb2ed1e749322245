"""A YAML file of rules, in which every scalar is text: "no", "off" and "1.10" are words there."""

from pathlib import Path
from typing import Any

import yaml

from g2lc.data.io.lines import read_lines
from g2lc.errors import DataError
from g2lc.limits import LONG_LINE_CHARACTERS
from g2lc.settings import count_values


def read_yaml(path: Path) -> Any:
    """Mappings, lists and texts. A key that is given twice is refused."""
    text = "".join(read_lines(path, limit=LONG_LINE_CHARACTERS))
    try:
        loader = yaml.BaseLoader(text)
        node = loader.get_single_node()
        count_values(node, {})
        return loader.construct_document(node) if node else None
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise DataError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
