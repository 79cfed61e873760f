"""The Typer application, made from the docstring and the `Options` of each command module."""

from __future__ import annotations

import inspect
import re
import shlex
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from sessctl.base.errors import SessctlError
from sessctl.base.typos import nearest
from sessctl.base.version import __version__
from sessctl.cli.definitions import COMMAND_NAMES, VISIBLE_NAMES, Parameter, parameters_of
from sessctl.cli.fastparse import PASSED_ON
from sessctl.cli.help import command_page, help_text, overview_page

if TYPE_CHECKING:
    from sessctl.cli.fastparse import Parsed

_SYNONYMS = {"list": "ls", "find": "search", "remove": "rm", "delete": "rm"}


class _Group(TyperGroup):
    def get_help(self, ctx: Any) -> str:
        return help_text(overview_page())


class _Command(TyperCommand):
    def get_help(self, ctx: Any) -> str:
        return help_text(command_page(ctx.info_name))


def build(names: tuple[str, ...] = COMMAND_NAMES) -> Any:
    """The click-style group. Each command returns its name and values instead of running."""
    app = typer.Typer(
        add_completion=False,
        cls=_Group,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(invoke_without_command=True)(_root)
    for name in names:
        app.command(name, cls=_Command)(_function(name))
    return typer.main.get_command(app)


def parse(arguments: list[str]) -> Parsed | None:
    """None if Typer has answered by itself, as for --help."""
    if arguments[:1] == ["help"]:
        arguments = [*arguments[1:2], "--help"]
    name = arguments[0] if arguments and arguments[0] in COMMAND_NAMES else None
    group = build((name,) if name else COMMAND_NAMES)
    passed_on: list[str] | None = None
    if name and any(parameter.name == PASSED_ON for parameter in group.commands[name].params):
        split = arguments.index("--") if "--" in arguments else len(arguments)
        arguments, passed_on = arguments[:split], arguments[split + 1 :]
    try:
        result = group.main(arguments, "sessctl", standalone_mode=False)
    except typer.TyperException as error:
        raise SessctlError(plain_message(error, name, arguments)) from error
    if not isinstance(result, tuple):
        return None
    command, values = result
    if passed_on is not None:
        if values[PASSED_ON]:
            raise SessctlError(f"{command} takes one session; arguments for the agent go after --")
        values[PASSED_ON] = passed_on
    return command, values


def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("-V", "--version", help="Print the version.")] = False,
) -> None:
    if version:
        print(f"sessctl {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def _function(name: str) -> Callable[..., Parsed]:
    """A function whose signature is the command's options."""
    parameters = parameters_of(name)

    def command(**values: Any) -> Parsed:
        return name, {field: value for field, value in values.items() if value is not None}

    keyword = inspect.Parameter.KEYWORD_ONLY
    signature = [inspect.Parameter(p.name, keyword, default=p.default, annotation=p.annotation) for p in parameters]
    command.__signature__ = inspect.Signature(signature)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def plain_message(error: Any, command: str | None, arguments: list[str]) -> str:
    """Typer keeps its kinds of error private, so they are told apart by what they carry."""
    see = " ".join(filter(None, ("see: sessctl", command, "--help")))
    message = str(error.message)
    if command is None:
        word = next((argument for argument in arguments if argument != "--"), "")
        if word.startswith("-"):
            return f"a command comes first, as in: sessctl ls {word}; {see}"
        typed = shlex.join(argument for argument in arguments if argument != "--")
        search = f"to find a session, try: sessctl search {typed}"
        advice = _advice(_SYNONYMS.get(word, word), list(VISIBLE_NAMES), f"{search}; {see}")
        is_a_query_too = advice.endswith("?") and len(arguments) > 1
        return f"there is no command {word!r}; {advice}" + (f" Or, {search}" if is_a_query_too else "")
    parameters = parameters_of(command)
    if hasattr(error, "possibilities"):
        flags = [flag for parameter in parameters for flag in parameter.flags if flag.startswith("--")]
        return f"{command} has no option {error.option_name}; {_advice(error.option_name, flags, see)}"
    if culprit := getattr(error, "param", None):
        return f"{_requirement(command, next(p for p in parameters if p.name == culprit.name))}; {see}"
    if extra := re.search(r"extra argument\S* \((.*)\)$", message, re.DOTALL):
        return f"{command} does not expect {extra[1]!r}; {see}"
    message = re.sub(r"^Option '(.*)'", r"\1", message).replace("requires an argument", "needs a value")
    return f"{message[:1].lower()}{message[1:].rstrip('.')}; {see}"


def _advice(word: str, valid: list[str], otherwise: str) -> str:
    meant = nearest(word, valid)
    return f"did you mean {meant}?" if meant else otherwise


def _requirement(command: str, parameter: Parameter) -> str:
    subject = parameter.flags[-1] if parameter.flags else command
    if parameter.choices:
        return f"{subject} takes one of {', '.join(parameter.choices)}"
    if parameter.kind == "number":
        return f"{subject} takes a whole number, {parameter.info.min or 0} or more"
    return f"{subject} needs {parameter.placeholder.rstrip('.')}"
