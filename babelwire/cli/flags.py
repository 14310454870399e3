"""Flags, made from declared options."""

from collections.abc import Callable
from typing import Any

import click

from babelwire.search.options import Option, declared

Command = Callable[..., None]

_KINDS: dict[str, dict[str, Any]] = {
    "names": {"multiple": True},
    "pairs": {"multiple": True},
    "text": {},
    "flag": {"is_flag": True},
    "whole": {"type": int},
    "number": {"type": float},
}


def flag(name: str, option: Option) -> Callable[[Command], Command]:
    traits: dict[str, Any] = _KINDS[option.kind] | {"help": option.help, "metavar": option.placeholder}
    if option.choices:
        traits["type"] = click.Choice(option.choices, case_sensitive=False)
    if option.default is not None:
        traits |= {"default": option.default, "show_default": bool(option.default)}
    return click.option(f"--{name.replace('_', '-')}", **traits)


def flags(options: type) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for name, option in reversed(declared(options).items()):
            if option.is_on_command_line:
                command = flag(name, option)(command)
        return command

    return decorate
