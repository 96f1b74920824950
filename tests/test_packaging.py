import ast
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def imports_of(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_the_installers_leave_out_nothing_that_the_code_imports():
    recipe = (ROOT / "packaging" / "varsieve.spec").read_text("utf-8")
    left_out = re.search(r'UNUSED_MODULES = """(.*?)"""', recipe, re.DOTALL)[1].split()
    files = [file for folder in ("engine", "gui") for file in (ROOT / folder).rglob("*.py")]
    imported = {f"{name}." for file in files for name in imports_of(file)}
    assert "scipy.optimize.nnls." in imported
    missed = [name for name in left_out if any(i.startswith(f"{name}.") for i in imported)]
    assert missed == ["distributed"]  # Clusters are an extra, for installs by pip.
