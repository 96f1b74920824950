import doctest
import re
from pathlib import Path

import pytest

from varsieve.engine.core.options import options_of
from varsieve.engine.methods import runner
from varsieve.engine.methods.catalog import METHODS

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
}


@pytest.mark.parametrize("page", [name for name, text in PAGES.items() if "```python" in text])
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for code in re.findall(r"```python\n(.*?)```", PAGES[page], re.DOTALL):
        assert "assert" in code
        exec(code, {})


def test_the_docstring_of_select():
    assert doctest.testmod(runner) == (0, 3)


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        for link, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
            path = (ROOT / page).parent / link if link else ROOT / page
            assert path.exists(), (page, link)
            if anchor:
                headings = re.findall(r"^#+ (.+)", path.read_text("utf-8").lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in headings]
                assert anchor in anchors, (page, link, anchor)


def test_every_method_and_option_is_described():
    text = "".join(text for page, text in PAGES.items() if page.startswith("docs/methods"))
    for method in METHODS:
        for name in (method.name, *(option.name for option in options_of(method))):
            assert f"`{name}" in text, (method.name, name)
