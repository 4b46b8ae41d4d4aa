"""Checks settings and names that a person typed, and says what is wrong in their words."""

import re
from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from emenda_treebank.errors import InputError

_Model = TypeVar("_Model", bound=BaseModel)


def validated(model: type[_Model], values: Mapping[str, Any]) -> _Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
    name = ".".join(map(str, first["loc"]))
    if first["type"] != "extra_forbidden":
        cause = first["msg"].removeprefix("Value error, ")
        raise InputError(f"{name or 'The settings do not fit'}: {cause}.")
    owner: Any = model
    for part in first["loc"][:-1]:
        owner = owner.model_fields[part].annotation
    raise InputError(f"There is no setting {name!r}. There are: {', '.join(owner.model_fields)}.")


def check_corpus_name(name: str) -> None:
    check_name(name, "a corpus")


def check_name(name: str, thing: str) -> None:
    if not re.fullmatch(r"[^\W_][\w.-]{0,62}", name):
        raise InputError(
            f"{name!r} cannot name {thing}. Use up to 63 letters, digits, dots, hyphens and "
            "underscores, beginning with a letter or a digit."
        )
