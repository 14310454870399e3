"""The public surface as plain facts, and what counts as breaking it.

A surface maps each part (a method, a command, a route) to what it `offers` and what it `requires` of its caller.
This module and sessions.py also run inside the released code, so they import only what is public.
"""

import dataclasses
import inspect
import typing
from unittest.mock import patch

import click

import babelwire
import reranker.base
from babelwire.cli.main import cli

_PROTOCOL_METHODS = ("__enter__", "__exit__")
_MACHINE_DEFAULTS = ("home", "threads")
_PLAIN = (str, int, float, tuple, type(None))


def breaks(released, today):
    """A line for each thing that went or changed, or is newly required."""
    found = []
    for name, old in released.items():
        if name not in today:
            found.append(f"{name}: gone")
            continue
        new = today[name]
        found += [f"{name}: lost {fact}" for fact in old["offers"] if fact not in new["offers"]]
        found += [f"{name}: now requires {each}" for each in new["requires"] if each not in old["requires"]]
    return found


def part(offers=(), requires=()):
    return {"offers": sorted(set(offers)), "requires": sorted(set(requires))}


def python_surface(news):
    classes = {name: getattr(babelwire, name) for name in babelwire.__all__}
    classes |= {f"reranker.base.{name}": getattr(reranker.base, name) for name in ("Reranker", "Context")}
    surface = {"reranker.base": part(name for name in ["RerankerFactory"] if hasattr(reranker.base, name))}
    for name, kind in classes.items():
        surface |= class_surface(name, kind)
    surface |= _members("NewsIndex.train", type(news.train))
    return surface


def class_surface(name, kind):
    surface = _members(name, kind)
    bases = [base.__name__ for base in kind.__mro__[1:] if _is_public_class(base)]
    fields = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    surface[name] = part([*(f"base {base}" for base in bases), *(f"field {field}" for field in fields)])
    if inspect.isfunction(kind.__init__) and typing.Protocol not in kind.__bases__:
        surface[f"{name}()"] = signature_part(kind.__init__)
    return surface


def signature_part(function):
    offers, requires = [], []
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for position, each in enumerate(parameters):
        if each.kind is each.VAR_KEYWORD:
            offers += [f"keyword {name}" for name in _unpacked_keywords(function, each)]
            continue
        if each.kind is each.VAR_POSITIONAL:
            offers.append("any number of arguments")
            continue
        if each.kind is not each.POSITIONAL_ONLY:
            offers.append(f"keyword {each.name}")
        if each.kind is not each.KEYWORD_ONLY:
            offers.append(f"position {position}: {each.name}")
        if each.default is each.empty:
            requires.append(each.name)
        elif isinstance(each.default, _PLAIN):
            offers.append(f"default {each.name} = {each.default!r}")
    return part(offers, requires)


def settings_surface():
    """By behaviour: each variable is set, and must arrive in its field."""
    defaults, surface = babelwire.Settings(), {}
    texts = {"engine": "torch", "home": "/sample"}
    for field in dataclasses.fields(defaults):
        default, variable = getattr(defaults, field.name), f"BABELWIRE_{field.name.upper()}"
        text = texts.get(field.name, "7")
        offers = [] if field.name in _MACHINE_DEFAULTS else [f"default {default!r}"]
        with patch.dict("os.environ", {"BABELWIRE_ELASTICSEARCH_URL": "unused", variable: text}):
            try:
                value = getattr(babelwire.Settings.from_environment(), field.name)
            except babelwire.ConfigurationError:
                value = None
        surface[variable] = part([*offers, f"reads {text} as {type(value).__name__} {value}"])
    return surface


def command_surface(command=cli, name="babelwire"):
    offers, requires = [], []
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for each in command.params:
        is_argument = each in arguments
        spellings = [f"argument {arguments.index(each)}"] if is_argument else [*each.opts, *each.secondary_opts]
        offers += [f"{spelling} {fact}" for spelling in spellings for fact in _parameter_facts(each)]
        requires += spellings[:1] if each.required else []
    offers += command.context_settings.get("help_option_names", [])
    surface = {name: part(offers, requires)}
    for word, subcommand in getattr(command, "commands", {}).items():
        surface |= command_surface(subcommand, f"{name} {word}")
    return surface


def route_surface(service, openapi):
    surface, schemas = {}, openapi["components"]["schemas"]
    for path, methods in openapi["paths"].items():
        if not path.startswith("/v1/vectors/"):
            surface |= {f"{service}: {verb.upper()} {path}": _route(each, schemas) for verb, each in methods.items()}
    return surface


def json_fields(value, path=""):
    """The path of every field in a JSON value, and its type unless it is null."""
    if isinstance(value, dict):
        for name, each in value.items():
            yield f"{path}.{name}"
            yield from json_fields(each, f"{path}.{name}")
    elif isinstance(value, list):
        yield f"{path}: list"
        for each in value:
            yield from json_fields(each, f"{path}[]")
    elif value is not None:
        yield f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}"


def _is_public_class(kind):
    return kind.__module__ == "builtins" or kind.__name__ in babelwire.__all__


def _members(name, kind):
    surface = {}
    ours = [vars(base) for base in kind.__mro__ if base.__module__ not in ("builtins", "typing")]
    fields = getattr(kind, "__dataclass_fields__", {})
    for member in {member for members in ours for member in members} - set(fields):
        if not member.startswith("_") or member in _PROTOCOL_METHODS:
            value = getattr(kind, member)
            is_method = inspect.isfunction(value) or inspect.ismethod(value)
            surface[f"{name}.{member}"] = signature_part(value) if is_method else part(["attribute"])
    # It builds a Status from a store, which is internal.
    surface.pop("Status.of", None)
    return surface


def _unpacked_keywords(function, parameter):
    annotation = parameter.annotation
    if isinstance(annotation, str):
        annotation = typing.get_type_hints(function)[parameter.name]
    if typing.get_origin(annotation) is not typing.Unpack:
        return ["any"]
    return typing.get_type_hints(typing.get_args(annotation)[0])


def _parameter_facts(parameter):
    yield "is a flag" if getattr(parameter, "is_flag", False) else "takes a value"
    if parameter.multiple or parameter.nargs == -1:
        yield "repeats"
    if parameter.default and isinstance(parameter.default, _PLAIN):
        yield f"defaults to {parameter.default}"
    for choice in getattr(parameter.type, "choices", ()):
        yield f"accepts {choice}"


def _route(operation, schemas):
    offers, requires = [], []
    for each in operation.get("parameters", ()):
        offers += _schema_facts(each["schema"], f"{each['in']} {each['name']}", schemas)
        requires += [f"{each['in']} {each['name']}"] if each.get("required") else []
    for media_type, content in operation.get("requestBody", {}).get("content", {}).items():
        offers += _schema_facts(content["schema"], f"{media_type} body", schemas)
        requires += [f"body.{name}" for name in _resolved(content["schema"], schemas).get("required", ())]
    for status, response in operation["responses"].items():
        for content in response.get("content", {}).values():
            offers += _schema_facts(content["schema"], f"answer {status}", schemas)
    return part(offers, requires)


def _resolved(schema, schemas):
    return schemas[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def _schema_facts(schema, path, schemas, within=()):
    if "$ref" in schema:
        # A hit holds other hits.
        if schema["$ref"] not in within:
            yield from _schema_facts(_resolved(schema, schemas), path, schemas, (*within, schema["$ref"]))
        return
    yield path
    if "type" in schema:
        yield f"{path}: {schema['type']}"
    if schema.get("default"):
        yield f"{path} defaults to {schema['default']}"
    for choice in schema.get("enum", ()):
        yield f"{path} may be {choice}"
    for option in schema.get("anyOf", ()):
        yield from _schema_facts(option, path, schemas, within)
    if "items" in schema:
        yield from _schema_facts(schema["items"], f"{path}[]", schemas, within)
    for name, field in schema.get("properties", {}).items():
        yield from _schema_facts(field, f"{path}.{name}", schemas, within)
