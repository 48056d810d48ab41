"""The examples of the manual."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def text_of(page):
    return (DOCS / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.MULTILINE | re.DOTALL)


def save_files(page, folder):
    """Writes each example whose first line is a comment with a file's name."""
    for block in blocks(page, "(?:python|toml)"):
        if named := re.match(r"# (\w+\.\w+)\n", block):
            (folder / named[1]).write_text(block, encoding="utf-8")
