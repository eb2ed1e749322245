"""The order of imports that the page on the architecture states."""

import re
from pathlib import Path

from conftest import ROOT

import g2lc

EXCEPTIONS = {("fields.py", "data.io"), ("fixing.py", "tasks"), ("fixing.py", "engine")}


def test_each_layer_imports_only_those_before_it():
    stated = re.search(r"only those before it: (.*)", (ROOT / "docs" / "architecture.md").read_text())[1]
    layers, package, found = re.findall(r"`([\w.]+)`", stated), Path(g2lc.__file__).parent, set()
    for at, layer in enumerate(layers):
        place = package / layer.replace(".", "/")
        for file in place.rglob("*.py") if place.is_dir() else [place.with_suffix(".py")]:
            later = (name for name in layers[at + 1 :] if re.search(rf"g2lc(\.| import ){name}\b", file.read_text()))
            found |= {(file.name, name) for name in later}
    assert found == EXCEPTIONS
