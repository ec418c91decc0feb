"""Cypher parameters as typed on a command line."""

import re
from collections.abc import Iterable

import click
import msgspec

_TEXT_PROPERTIES = "id|name|folded|taxonomy|parent|revision|run|head"


def parse_parameters(pairs: Iterable[str], cypher: str) -> dict[str, object]:
    parameters = {}
    for pair in pairs:
        key, equals, text = pair.partition("=")
        if not equals:
            raise click.BadParameter(f"write {pair!r} as K=V.", param_hint="--param")
        name = key.removeprefix("$")
        parameters[name] = _value(name, text, cypher)
    return parameters


def _value(name: str, text: str, cypher: str) -> object:
    try:
        value = msgspec.json.decode(text)
    except msgspec.DecodeError:
        return text
    # An id such as 150 is text in the graph: as a number it would match nothing, silently.
    parameter, text_property = rf"\${re.escape(name)}\b", rf"\b(?:{_TEXT_PROPERTIES})\b"
    as_text = rf"(?:{text_property}\s*(?::|=|<>)|(?:STARTS|ENDS) WITH|CONTAINS)\s*{parameter}"
    as_text += rf"|{parameter}\s*(?:=|<>)\s*\w+\.{text_property}"
    return text if not isinstance(value, str) and re.search(as_text, cypher, re.IGNORECASE) else value
