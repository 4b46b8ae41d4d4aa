"""A corpus's settings as the fields of a form, from the models that describe them."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple, get_args, get_origin

from pydantic import BaseModel


class SettingField(NamedTuple):
    path: str
    label: str
    description: str
    value: str
    choices: list[str]
    structured: bool
    """Whether it is typed as `name=value; name=value`."""


def fields_of(
    model: type[BaseModel], values: Mapping[str, Any], prefix: str = ""
) -> Iterator[SettingField]:
    """Its own settings, without the groups in it."""
    for name, field in model.model_fields.items():
        if isinstance(field.default, BaseModel) or name not in values:  # or another engine's
            continue
        value, kind = values.get(name), field.annotation
        literal = next((k for k in (kind, *get_args(kind)) if get_origin(k) is Literal), None)
        choices = ["true", "false"] if kind is bool else [str(each) for each in get_args(literal)]
        choices = [""] * (literal not in (None, kind)) + choices
        structured, shown = get_origin(kind) is dict, _text(value)
        label = name.replace("_", " ").capitalize()
        yield SettingField(
            prefix + name, label, field.description or "", shown, choices, structured
        )


def groups_of(
    model: type[BaseModel], values: Mapping[str, Any], path: str = ""
) -> dict[str, list[SettingField]]:
    groups = {path: list(fields_of(model, values, path and f"{path}."))}
    for name, field in model.model_fields.items():
        if isinstance(field.default, BaseModel):
            groups |= groups_of(type(field.default), values[name], f"{path}.{name}".lstrip("."))
    return groups


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{name}={inner}" for name, inner in value.items())
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)
