"""What commands print: results to standard output, and everything else to standard error."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_MAX_NOTES = 40
Advance = Callable[[str, float, float | None], None]
"""Is given what is being done, how much is done, and of how much."""


def inert(text: str) -> str:
    """Text from a file, without the characters that would give the terminal orders."""
    return _CONTROLS.sub("\ufffd", text)


def say(message: str) -> None:
    print(inert(message), file=sys.stderr, flush=True)


def say_notes(notes: Sequence[str]) -> None:
    for note in notes[:_MAX_NOTES]:
        say(note)
    if len(notes) > _MAX_NOTES:
        say(f"... and {len(notes) - _MAX_NOTES:,} more notes.")


def show(as_json: bool, result: object, for_people: Callable[[], str]) -> None:
    print(json.dumps(result, indent=2) if as_json else inert(for_people()), flush=True)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(share: float | None, digits: int = 1) -> str:
    return "" if share is None else f"{100 * share:.{digits}f}"


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, text_columns: int | set[int] = 1
) -> str:
    """Aligned columns that are never cut. Text is in so many at the left, or in those given."""
    from rich.cells import cell_len

    left = range(text_columns) if isinstance(text_columns, int) else text_columns

    lines = [[f"{c:,}" if isinstance(c, int) else str(c) for c in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]

    def pad(column: int, cell: str) -> str:
        gap = " " * (widths[column] - cell_len(cell))
        return cell + gap if column in left else gap + cell

    return "\n".join("  ".join(map(pad, range(len(line)), line)).rstrip() for line in lines)


@contextmanager
def progress() -> Iterator[Advance]:
    """A bar on a terminal. Elsewhere, a line whenever the work changes."""
    if not sys.stderr.isatty():
        said = ""

        def announce(doing: str, done: float, total: float | None) -> None:
            nonlocal said
            if doing != said:
                say(said := doing)

        yield announce
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
    )
    with bars.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("", total=None)

        def advance(doing: str, done: float, total: float | None) -> None:
            bar.tasks[0].total = total  # `update` cannot make a total unknown again
            bar.update(task, description=inert(doing), completed=done)

        yield advance


@contextmanager
def watching(running: str = "training") -> Iterator[Callable[[Mapping[str, Any]], None]]:
    """Shows the progress of a round, or of a run while it is `running`."""
    with progress() as advance:

        def watch(view: Mapping[str, Any]) -> None:
            run = view.get("training") or view
            doing = f"Round {view['number']}: " if "number" in view else ""
            doing += running if run["state"] == "running" else run["state"]
            doing += f". {view['cause']}" if view["cause"] else ""
            advance(doing, run.get("step", 0), run.get("steps") or None)

        yield watch
