"""What other people's programs may rely on, as lines of text.

Each line is one small fact, so that a compatible change only adds lines. The exception is
`SUBJECT requires THING`, where it is a new line that breaks callers.
"""

import importlib
import inspect

import click

from arena.cli import arena
from arena.errors import ArenaError
from arena.games import VARIANTS
from arena.server.app import create_app

REQUIRES = " requires "

MODULES = ("arena.games", "arena.games.truco", "arena.games.tute", "arena.sdk", "arena.training")
# Users build these. Every other class is only handed to them, and so may gain any field.
BUILT_BY_USERS = ("Advice", "Bot", "Deal", "Option")
PAGES = ("/healthz", "/readyz", "/metrics", "/leagues/{slug}", "/matches/{match_id}")


def python_facts():
    yield from (f"variant {name}" for name in VARIANTS)
    yield from facts_of("arena.errors.ArenaError", ArenaError)
    described = set()
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            value, subject = getattr(module, name), f"{module.__name__}.{name}"
            yield from [subject] if id(value) in described else facts_of(subject, value)
            described.add(id(value))


def facts_of(subject, value):
    yield subject
    if inspect.isfunction(value):
        yield from _parameters(subject, value)
    elif inspect.isclass(value):
        if value.__name__ in BUILT_BY_USERS:
            yield from _parameters(subject, value)
        ours = [base for base in value.__mro__ if base.__module__.startswith("arena.")]
        yield from (f"{subject} extends {base.__name__}" for base in ours[1:])
        inherited = {name for base in ours[1:] for name in _members(base)}
        for name in _members(value) - inherited:
            yield from facts_of(f"{subject}.{name}", getattr(value, name, None))


def _members(kind):
    return {name for name in (*vars(kind), *inspect.get_annotations(kind)) if name[0] != "_"}


def _parameters(subject, function):
    given = [
        each for each in inspect.signature(function).parameters.values() if each.name != "self"
    ]
    for position, each in enumerate(given):
        yield f"{subject} takes {each.name}"
        if each.kind != each.KEYWORD_ONLY:
            yield f"{subject} takes {each.name} at {position}"
        if each.default is each.empty:
            yield f"{subject}{REQUIRES}{each.name}"
        elif isinstance(each.default, int | float | str | tuple | None):
            yield f"{subject} takes {each.name}, by default {each.default!r}"


def command_facts(command=arena, subject="arena"):
    yield subject
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for each in command.params:
        if each in arguments:
            names = [f"argument {arguments.index(each)}"]
        else:
            names = [] if each.hidden else [*each.opts, *each.secondary_opts]
        takes = "" if getattr(each, "is_flag", False) else " VALUE"
        for name in names:
            yield f"{subject} takes {name}{takes}"
            if each.multiple or each.nargs == -1:
                yield f"{subject} takes {name} many times"
            for choice in getattr(each.type, "choices", ()):
                yield f"{subject} takes {name} {choice}"
        if each.required:
            yield f"{subject}{REQUIRES}{names[0]}"
        if each.envvar:
            yield f"{subject} reads {each.envvar}"
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            if not (child := command.get_command(context, name)).hidden:
                yield from command_facts(child, f"{subject} {name}")


def http_facts():
    site = create_app(None)
    served = {route.path_format for route in site.routes}
    yield from (f"GET {path}" for path in (*PAGES, "/schema/openapi.json") if path in served)
    yield from api_facts(site.openapi_schema.to_schema())


def api_facts(document):
    schemas = document["components"]["schemas"]
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            if not path.startswith("/api/"):
                continue
            yield (subject := f"{method.upper()} {path}")
            for each in operation.get("parameters", ()):
                if each["in"] != "path":
                    yield from _shape(f"{subject} takes ?{each['name']}", each["schema"], schemas)
                    if each.get("required"):
                        yield f"{subject}{REQUIRES}?{each['name']}"
            sent = operation.get("requestBody", {})
            if sent.get("required"):
                yield f"{subject}{REQUIRES}body"
            for body in sent.get("content", {}).values():
                yield from _shape(f"{subject} takes body", body["schema"], schemas, is_sent=True)
            for status, response in operation["responses"].items():
                if status < "300":
                    yield f"{subject} gives {status}"
                    for body in response.get("content", {}).values():
                        yield from _shape(f"{subject} gives body", body.get("schema", {}), schemas)


def _shape(subject, schema, schemas, is_sent=False):
    """A JSON value by its fields and their types. The names of schemas are not promised."""
    kinds = set()
    for choice in _choices(schema, schemas):
        kind = choice.get("type", "any")
        kinds.update([kind] if isinstance(kind, str) else kind)
        yield from (f"{subject} may be {value}" for value in choice.get("enum", ()) if value)
        if "items" in choice:
            yield from _shape(f"{subject}[]", choice["items"], schemas, is_sent)
        for name, field in choice.get("properties", {}).items():
            yield from _shape(f"{subject}.{name}", field, schemas, is_sent)
        if is_sent:
            yield from (f"{subject}{REQUIRES}{name}" for name in choice.get("required", ()))
    yield f"{subject}: {' or '.join(sorted(kinds))}"


def _choices(schema, schemas):
    if "$ref" in schema:
        schema = schemas[schema["$ref"].rpartition("/")[2]]
    choices = schema.get("oneOf") or schema.get("anyOf")
    return [c for choice in choices for c in _choices(choice, schemas)] if choices else [schema]
