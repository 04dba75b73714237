"""No package uses another's private names, and no modules import each other in a circle."""

import ast
import graphlib
from collections import defaultdict
from pathlib import Path

import dendria

ROOT = Path(dendria.__file__).parent
MODULES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): list(
        ast.walk(ast.parse(path.read_text("utf-8")))
    )
    for path in ROOT.rglob("*.py")
}
DELEGATES = {
    ("dendria._tree.tree", "dendria.plot"),
    ("dendria._tree.tree", "dendria._saving.files"),
    ("dendria._analysis.result", "dendria._report"),
    ("dendria._analysis.result", "dendria._saving.files"),
}


def package_of(module):
    return module.split(".")[:2][-1]


def is_private(name):
    return name.startswith("_") and not name.endswith("_")


def imports_of(module):
    """Each name that it takes from dendria, with the module that this comes from."""
    for node in MODULES[module]:
        if isinstance(node, ast.ImportFrom) and node.module in MODULES:
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if inner in MODULES else node.module, alias.name


def defined_by(node):
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return node.name
    if isinstance(getattr(node, "ctx", None), ast.Store):
        return getattr(node, "id", None) or getattr(node, "attr", None)
    return None


def test_no_package_uses_the_private_names_of_another():
    owners = defaultdict(set)
    for module, nodes in MODULES.items():
        for node in nodes:
            owners[defined_by(node)].add(package_of(module))
    trespasses = []
    for module, nodes in MODULES.items():
        package = package_of(module)
        for source, name in imports_of(module):
            parts = [*source.split(".")[2:], name]
            if package_of(source) != package and any(map(is_private, parts)):
                trespasses.append((module, name))
        for name in {node.attr for node in nodes if isinstance(node, ast.Attribute)}:
            if is_private(name) and owners[name] and package not in owners[name]:
                trespasses.append((module, name))
    assert trespasses == []


def test_only_the_delegates_close_a_circle_of_imports():
    graph = {
        module: {source for source, _ in imports_of(module) if (module, source) not in DELEGATES}
        for module in MODULES
    }
    graphlib.TopologicalSorter(graph).prepare()
