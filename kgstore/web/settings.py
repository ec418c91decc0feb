"""What the operator decides. No visitor can name a path, an address or a key."""

from dataclasses import dataclass, field

MAX_UPLOAD_BYTES = 100 * 2**20
MAX_REQUEST_BYTES = 2 * 2**20
MAX_QUERY_SECONDS = 30
MAX_QUERY_ROWS = 10_000
MAX_PAGE = 1_000


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = 8470
    token: str | None = field(default=None, repr=False)
    model: str | None = None
    base_url: str | None = None
    graph: str | None = None
    contact: str | None = None
