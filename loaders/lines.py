"""The lines of a text file that hold data."""

import re
from collections.abc import Iterator

from kgstore.model.files import Source

# "#hashtag" is a name, and "# words" a comment.
_NOT_DATA = re.compile(r"\s*(#(\s|$)|```\w*\s*$|$)")


def content_lines(source: Source) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(source.lines, 1) if not _NOT_DATA.match(line))
