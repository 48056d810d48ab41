"""The site's shorter ways through Jinja give the text that Jinja's own do."""

import pytest
from jinja2 import Environment, StrictUndefined, UndefinedError, pass_context

from arena.competition.standings import Tally
from arena.site.rendering import environment, link

MACROS = """
{% macro plain(a, b="<b>") %}[{{ a }}{{ b }}]{% endmacro %}
{% macro loose(a) %}{{ a }}{{ varargs }}{{ kwargs }}{% endmacro %}
{% macro around(a) %}{{ a }}{{ caller(a) if caller is defined }}{% endmacro %}
"""
VALUES = {
    "text": "<i>'&\"",
    "rows": [Tally("a", "<A>"), Tally("b", "B")],
    "read": pass_context(lambda context, name: context[name]),
}
ORDINARY = Environment(
    autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)


@pytest.mark.parametrize(
    "source",
    [
        "{{ plain(text) }}{{ plain(text, 2) }}{{ plain(b=text, a=1) }}{{ plain(*[text]) }}",
        "{{ plain(plain(text)) }}{{ plain(1) ~ text }}",
        "{{ loose(1) }}{{ loose(1, text, class=text) }}",
        "{{ around(text) }}{% call(a) around(text) %}{{ a }}{% endcall %}",
        "{{ 'a b' if text else 'c' }}{{ '<' if text }}{{ 'a' if not text else text }}",
        "{{ '&' if not text }}{{ 1 if text }}{{ 'a' if not text else '\"' if text }}",
        "{% for row in rows %}{% set own = row.name %}{{ read('own') }}{% endfor %}",
        "{% block inner %}{% set own = text %}{{ read('own') }}{% endblock %}",
        "{% for row in rows %}{{ loop.cycle('<', 'b') }}{{ text.upper() }}{% endfor %}",
        "{{ rows|map(attribute='name')|join }}{{ rows[0]['id'] }}{{ rows[0]['no'] is defined }}",
        *(f"{{{{ text[{place}] }}}}" for place in (0, 2, 3, 4, 5)),
    ],
)
def test_a_template_gives_the_same_text_as_in_plain_jinja(source):
    ours, theirs = (jinja.from_string(MACROS + source) for jinja in (environment(), ORDINARY))
    assert ours.render(VALUES) == theirs.render(VALUES)


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("{{ plain() }}", UndefinedError),
        ("{{ unknown(1) }}", UndefinedError),
        ("{{ plain(1, 2, 3) }}", TypeError),
        ("{{ plain(1, c=3) }}", TypeError),
    ],
)
def test_a_wrong_call_still_fails(source, error):
    with pytest.raises(error):
        environment().from_string(MACROS + source).render()


def test_a_remembered_sentence_tells_text_from_markup():
    source = "{{ _('to %(name)s', name=text|safe) }} {{ _('to %(name)s', name=text) }}"
    assert environment().from_string(source).render(text="<b>") == "to <b> to &lt;b&gt;"


def test_a_link_quotes_its_values_and_leaves_out_empty_ones():
    address = link("/a", n=0, plain="x1", word="ñu", odd="a b&c=d", empty="", none=None)
    assert address == "/a?n=0&plain=x1&word=%C3%B1u&odd=a+b%26c%3Dd"
