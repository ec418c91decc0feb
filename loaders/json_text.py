"""JSON, read with a line number for each fault and within the nesting limit."""

import json
import re
from itertools import accumulate, pairwise
from typing import Any

from kgstore.model.files import Source

_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?', re.S)


def looks_like_json(source: Source) -> bool:
    return bool(re.match(r'\{\s*["}]|\[\s*["{\[]|\[\s*\]\s*\Z', source.head))


def parse_json(source: Source) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members = dict(pairs)
        if len(members) < len(pairs):
            keys = sorted(key for key, _ in pairs)
            repeated = next(key for key, following in pairwise(keys) if key == following)
            raise source.error(f"an object has the key {repeated!r} twice, so one value would be lost. Join the two.")
        return members

    brackets = re.findall(r"[\[\]{}]", _STRING.sub("", source.text))
    source.check_nesting(max(accumulate(1 if bracket in "[{" else -1 for bracket in brackets), default=0))
    try:  # Numbers stay as they are written, because they may be codes.
        document = json.loads(source.text, object_pairs_hook=without_repeats, parse_int=str, parse_float=str)
        if "\\ud" in source.text.lower():
            json.dumps(document, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise source.error(f"this is not valid JSON ({error.msg}). Is the file cut off?", error.lineno) from None
    except UnicodeEncodeError:
        raise source.error("a \\u escape in it is half of a character. Write the whole character.") from None
    return document
