"""The HTTP API's routes, from its OpenAPI document."""

from typing import Any

from nicegui import ui

from kgstore.api import KGStore
from kgstore.web import frame


async def page(kg: KGStore, openapi: dict[str, Any]) -> None:
    with frame.header(kg):
        pass
    with ui.column().classes("narrow panel gap-0"):
        with ui.row().classes("line mb-2"):
            ui.label("HTTP API").classes("heading")
            ui.space()
            ui.link("openapi.json", "/openapi.json")
        for path, methods in openapi["paths"].items():
            for method, operation in methods.items():
                names = [each["name"] for each in operation.get("parameters", []) if each["in"] == "query"]
                with ui.column().classes("item gap-1"):
                    with ui.row().classes("line"):
                        ui.badge(method.upper())
                        ui.label(path + "?" * bool(names) + "&".join(f"{name}=" for name in names)).classes("mono")
                    ui.label(operation["description"].replace("`", "")).classes("muted")
