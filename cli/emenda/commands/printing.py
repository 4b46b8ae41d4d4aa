"""Prints an analysis."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any

import typer

from emenda import terminal
from emenda_treebank.analysis.formats import WORDS, text_rows
from emenda_treebank.errors import InputError

Table = Annotated[str | None, typer.Option(help="Print only this table, whole.")]
Cases = Annotated[
    str | None,
    typer.Option(
        metavar="ROW[/COLUMN]", help="Print the sentences behind a number of the --table instead."
    ),
]
_ROWS = 20


def print_analysis(
    result: Mapping[str, Any], as_json: bool, key: str | None = None, cases: str | None = None
) -> None:
    tables = result["tables"]
    if key is None and cases is None:
        parts = [*result["findings"], *(_table(k, each, _ROWS) for k, each in tables.items())]
        terminal.show(as_json, result, lambda: "\n\n".join(parts))
    elif key not in tables:
        raise InputError(f"Give --table one of: {', '.join(tables) or 'none, for there is none'}.")
    elif cases is None:
        terminal.show(as_json, tables[key], lambda: _table(key, tables[key], None))
    else:
        chosen = [result["cases"][number] for number in _numbers(tables[key], cases)]
        found = [each | result["sentences"][each["sentence"]] for each in chosen]
        terminal.show(as_json, {"cases": found}, lambda: "\n".join(map(_case, found)))


def _table(key: str | None, table: Mapping[str, Any], most: int | None) -> str:
    columns, rows = table["columns"], text_rows(table)
    words = {at for at, column in enumerate(columns) if column["kind"] in WORDS}
    lines = [
        f"{table['title']} (--table {key})",
        terminal.table([each["title"] for each in columns], rows[:most], text_columns=words),
        f"... and {len(rows) - most:,} more." if most and len(rows) > most else "",
        table["note"],
    ]
    return "\n".join(filter(None, lines))


def _numbers(table: Mapping[str, Any], asked: str) -> list[int]:
    """A row is named by its cells of text. Without a column, all of its cases are meant."""

    def places() -> Iterator[tuple[str, list[int]]]:
        for row in table["rows"]:
            name = "/".join(row[each["key"]] for each in table["columns"] if each["kind"] == "text")
            for column in table["columns"]:
                for each in (name, f"{name}/{column['title']}", f"{name}/{column['key']}"):
                    if column["key"] in row.get("cases", ()):
                        yield each, row["cases"][column["key"]]

    def plain(name: str) -> str:
        return name.casefold().replace("–", "-")

    found = [numbers for name, numbers in places() if plain(name) == plain(asked)]
    if not found:
        example = next((name for name, _ in places() if "/" in name), None)
        hint = f"Name one like {example!r}." if example else "This table has none."
        raise InputError(f"No number with sentences stands at {asked!r}. {hint}")
    return sorted({number for numbers in found for number in numbers})


def _case(case: Mapping[str, Any]) -> str:
    forms = (f"[{form}]" if at in case["words"] else form for at, form in enumerate(case["forms"]))
    return f"{case['sent_id']}\t{' '.join(forms)}\t{case['remark']}"
