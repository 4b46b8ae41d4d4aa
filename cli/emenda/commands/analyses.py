"""`emenda analyse`, and the commands that go with it."""

import typer


def register(app: typer.Typer) -> None:
    """Add them to `emenda`."""
