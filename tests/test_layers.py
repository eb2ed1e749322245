"""The order of imports that the page on the architecture states. Late imports and those for typing count too."""

import ast
import os
import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
from conftest import ROOT

import g2lc

PACKAGE = Path(g2lc.__file__).parent


def module_name(file):
    parts = file.relative_to(PACKAGE).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__")


def imported_names(file):
    """Yield each dotted name below `g2lc` that a file imports."""
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{file} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            continue
        yield from (name.removeprefix("g2lc.") for name in names if name.startswith("g2lc."))


@pytest.fixture(scope="module")
def imports():
    """The modules that each module imports. The package's own `__init__` is left out: it imports only on demand."""
    files = [Path(folder, name) for folder, _, names in os.walk(PACKAGE, followlinks=True) for name in names]
    modules = {module_name(file): file for file in files if file.suffix == ".py" and file.stem != "__init__"}
    graph = {}
    for module, file in modules.items():
        names = set(imported_names(file))
        owners = {name.rpartition(".")[0] for name in names}
        graph[module] = (names | owners) & modules.keys()
    return graph


def test_no_modules_import_each_other(imports):
    assert len(imports) > 300 and "result" in imports["api"]
    TopologicalSorter(imports).prepare()  # raises CycleError, which lists the cycle


def test_each_layer_imports_only_those_before_it(imports):
    page = (ROOT / "docs" / "architecture.md").read_text()
    layers = re.findall(r"`([\w.]+)`", re.search(r"only those before it:\s(.*?)\n\n", page, re.DOTALL)[1])

    def layer_of(module):
        holders = [layer for layer in layers if f"{module}.".startswith(f"{layer}.")]
        assert holders, f"{module} is in no layer"
        return layers.index(max(holders, key=len))

    upward = [(module, other) for module in imports for other in imports[module] if layer_of(other) > layer_of(module)]
    assert upward == []
