import re
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from tests.documents import DOCS, PAGES, README


@cache
def html_of(path):
    return MarkdownIt().enable("table").render(path.read_text(encoding="utf-8"))


def anchors_of(path):
    """As GitHub makes them, where a repeated heading gets a number."""
    headings = re.findall(r"<h\d>(.*?)</h\d>", html_of(path))
    names = [re.sub(r"<.*?>|&\w+;|[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
    return [f"{n}-{names[:i].count(n)}" if n in names[:i] else n for i, n in enumerate(names)]


def links_of(page):
    """The file and the anchor of each relative link and image."""
    path = (DOCS / page).resolve()
    links = map(urlsplit, re.findall(r'<(?:a href|img src)="(.*?)"', html_of(path)))
    return [
        ((path.parent / unquote(link.path or path.name)).resolve(), unquote(link.fragment))
        for link in links
        if not link.scheme
    ]


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files_and_headings_that_exist(page):
    broken = [
        f"{file}#{anchor}"
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert set(DOCS.resolve().glob("*.md")) - {file for file, _ in links_of(README)} == set()
