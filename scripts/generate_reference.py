"""Write the reference docs from the code. With --check, fail if they are out of date."""

import inspect
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer.main
from pydantic import BaseModel

from emenda.main import app
from emenda_common.corpus_settings import CorpusSettings
from emenda_common.settings import Settings
from emenda_parser.settings import SETTINGS_OF, TrainingSettings

DOCS = Path(__file__).parents[1] / "docs"
NOTICE = "<!-- `make generate` writes this page from the code. -->"


def settings_table(model: type[BaseModel], prefix: str = "") -> str:
    rows = ["| setting | default | meaning |", "|---|---|---|"]
    for name, field in model.model_fields.items():
        if isinstance(field.default, BaseModel):
            if not isinstance(field.default, TrainingSettings):
                rows += settings_table(type(field.default), f"{prefix}{name}.").split("\n")[2:]
            continue
        plain = not field.default_factory and field.default not in (None, "", [])
        default = f"`{json.dumps(field.default).strip(chr(34))}`" if plain else ""
        shown = prefix + (name.upper() if prefix.isupper() else name)
        rows.append(f"| `{shown}` | {default} | {field.description} |")
    return "\n".join(rows)


def settings_page() -> str:
    engines = "\n".join(f"- {name}: `{'`, `'.join(own)}`" for name, own in SETTINGS_OF.items())
    return f"""# Settings

{NOTICE}

## A corpus's

`emenda corpus set NAME batch_size=100 quotas=136,46,18` changes settings, `batch_size=` gives the
default back, and `emenda corpus show NAME` lists them. `emenda replay` takes `--set SETTING=VALUE`.

{settings_table(CorpusSettings)}

## Training

Part of a corpus's settings. `emenda train` takes them as `--set epochs=10`. A preset has its own
defaults, and [each engine](engines.md) takes only its own settings:

{engines}

{settings_table(TrainingSettings, "training.")}

## The installation's

Environment variables.

{settings_table(Settings, "EMENDA_")}
"""


def command_sections(command: Any, name: str) -> Iterator[str]:
    for word, inner in getattr(command, "commands", {}).items():
        yield from command_sections(inner, f"{name} {word}")
    if hasattr(command, "commands"):
        return
    usage, rows = [name], []
    for parameter in command.params:
        if parameter.param_type_name == "argument":
            label = (parameter.metavar or parameter.name.upper()).removesuffix("...")
            usage.append(label + "..." * (parameter.nargs != 1))
            usage[-1] = usage[-1] if parameter.required else f"[{usage[-1]}]"
        else:
            label = " / ".join([*parameter.opts, *parameter.secondary_opts])
            usage += [f"{label} {parameter.name.upper()}"] * parameter.required
        if parameter.help and label not in ("--json", "NAME"):
            default = parameter.default
            shown = f" Default: `{default}`." if default and default is not True else ""
            rows.append(f"- `{label}`: {parameter.help}{shown}\n")
    yield f"## `{' '.join(usage)}`\n\n{inspect.cleandoc(command.help)}\n\n{''.join(rows)}".rstrip()


def commands_page() -> str:
    sections = "\n\n".join(command_sections(typer.main.get_command(app), "emenda"))
    return f"""# Commands

{NOTICE}

`train`, `parse` and `evaluate` work on files. The others talk to `EMENDA_URL` with `EMENDA_TOKEN`
if that is set. Otherwise they use the server in `EMENDA_HOME`, and start one for the length of the
command if none runs there. `NAME` is a corpus.

Results go to standard output, and as JSON with `--json`. Progress and notes go to standard error.
The exit status is 0 for success, 1 for an error, 2 for a mistyped command, and 3 when a submission
was saved apart from sentences in conflict.

{sections}
"""


def main() -> None:
    for name, page in (("settings.md", settings_page()), ("commands.md", commands_page())):
        path = DOCS / name
        if "--check" not in sys.argv:
            path.write_text(page, encoding="utf-8")
        elif path.read_text(encoding="utf-8") != page:
            sys.exit(f"docs/{name} is out of date: run `make generate`.")


if __name__ == "__main__":
    main()
