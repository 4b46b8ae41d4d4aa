"""A sentence as stored text, where reading its rows would cost too much."""

import re

_COMMENTS = re.compile(r"(?:#[^\n]*\n)*")


def split_comments(block: str) -> tuple[list[str], str]:
    """A sentence's comments and the rest."""
    end = match.end() if (match := _COMMENTS.match(block)) else 0
    return block[:end].split("\n")[:-1], block[end:]
