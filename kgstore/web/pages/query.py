"""A box for read-only Cypher."""

from typing import Any

import msgspec
from nicegui import run, ui

from kgstore.errors import KGStoreError
from kgstore.web import frame
from kgstore.web.settings import MAX_QUERY_ROWS, MAX_QUERY_SECONDS
from kgstore.web.workspace import Workspace

_EXAMPLE = """MATCH (parent:Concept {taxonomy: $taxonomy})<-[:IS_A]-(child)
RETURN parent.name AS parent, count(child) AS children
ORDER BY children DESC LIMIT 20"""


async def page(work: Workspace) -> None:
    async def answer() -> None:
        limits: dict[str, Any] = {"timeout": MAX_QUERY_SECONDS, "max_rows": MAX_QUERY_ROWS, "strict": True}
        button.props("loading")
        try:
            rows = await run.io_bound(
                work.kg.query, box.value or "", {"taxonomy": work.taxonomy}, at=work.ref, **limits
            )
        except KGStoreError as error:
            with result.clear():
                ui.label(str(error)).classes("mono text-negative whitespace-pre-wrap")
            return
        finally:
            button.props(remove="loading")
        # Cells go by position, since the page would run a key that starts with a colon as a script.
        columns = [
            {"name": f"c{n}", "field": f"c{n}", "label": name, "align": "left"} for n, name in enumerate(rows.columns)
        ]
        cells = [
            {"id": at} | {f"c{n}": _text(value) for n, value in enumerate(row.values())} for at, row in enumerate(rows)
        ]
        with result.clear():
            ui.table(columns=columns, rows=cells, pagination=25).props('flat dense wrap-cells no-data-label="No rows"')

    with ui.column().classes("narrow panel"):
        box = (
            ui.textarea(value=_EXAMPLE).props('outlined autogrow spellcheck=false aria-label="Cypher"').classes("mono")
        )
        box.on("keydown.ctrl.enter", answer)
        with ui.row().classes("line"):
            ui.label(f"Read-only, at {work.ref}. $taxonomy is set. Ctrl+Enter runs it.").classes("muted")
            ui.space()
            button = frame.button("Run", answer, "play_arrow", main=True)
        result = ui.column().classes("items-stretch")


def _text(value: object) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()
