"""A chat model behind an OpenAI-compatible endpoint."""

import os
import re
from typing import Any, NamedTuple

import openai

from kgstore.errors import InputError, ProviderError

Message = dict[str, str]

RETRIES = 4
_EXHAUSTED = re.compile(r"insufficient_quota|billing_not_active|billing_hard_limit|exceeded your current quota")
_TOO_LONG = re.compile(r"context.(length|size|window)|too (long|many tokens)", re.IGNORECASE)
_OPTIONAL = ("temperature", "seed", "max_completion_tokens", "max_tokens")


class Reply(NamedTuple):
    text: str
    truncated: bool = False
    prompt_tokens: int = 0
    reply_tokens: int = 0
    """Both counts are 0 if the server gave none."""


class ChatEndpoint:
    """The SDK retries time-outs, 429 and 5xx, and obeys Retry-After. Safe to share between threads."""

    def __init__(self, model: str, base_url: str | None, api_key: str | None, timeout: float) -> None:
        base_url = base_url or os.environ.get("OPENAI_BASE_URL")
        self._key = (api_key or os.environ.get("OPENAI_API_KEY", "")).strip()
        if not base_url and not self._key:
            raise InputError(f"The model {model!r} needs OPENAI_API_KEY, or --base-url for a server of your own.")
        if base_url and not re.fullmatch(r"https?://[^\s/:@?#]+(:\d+)?(/[^\s?#]*)?|https?://\[\S+", base_url):
            raise InputError(
                "The base URL must look like http://localhost:11434/v1, with no query, user or password. "
                "Give a key in OPENAI_API_KEY."
            )
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("The API key holds characters that no key has. Copy it again.")
        self.model = model
        self._rejected: set[str] = set()
        self._client = openai.OpenAI(
            api_key=self._key or "none",
            base_url=base_url,
            timeout=timeout,
            max_retries=RETRIES,
            http_client=openai.DefaultHttpxClient(event_hooks={"response": [_forbid_retry_without_quota]}),
        )
        self.url = str(self._client.base_url).rstrip("/")

    def close(self) -> None:
        self._client.close()

    def complete(self, messages: list[Message], *, max_tokens: int, temperature: float, seed: int) -> Reply:
        while True:
            limit = "max_completion_tokens" if "max_tokens" in self._rejected else "max_tokens"
            wanted = {"temperature": temperature, "seed": seed, limit: max_tokens}
            request: dict[str, Any] = {name: value for name, value in wanted.items() if name not in self._rejected}
            try:
                return self._reply(self._client.chat.completions.create(model=self.model, **request, messages=messages))  # type: ignore[arg-type]
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                named = [name for name in _OPTIONAL if name in request and name in error.message]
                if not named or _TOO_LONG.search(error.message):
                    raise self._explained(error) from None
                self._rejected.update(named)
            except openai.APIError as error:
                raise self._explained(error) from None  # the cause may quote the key
            except ValueError:
                raise self._not_an_endpoint() from None

    def _reply(self, completion: Any) -> Reply:
        choices = getattr(completion, "choices", None)
        if not isinstance(choices, list):
            raise self._not_an_endpoint()
        choice = choices[0] if choices else None
        content = getattr(getattr(choice, "message", None), "content", None)
        return Reply(
            content if isinstance(content, str) else "",
            getattr(choice, "finish_reason", None) == "length",
            getattr(completion.usage, "prompt_tokens", None) or 0,
            getattr(completion.usage, "completion_tokens", None) or 0,
        )

    def _not_an_endpoint(self) -> ProviderError:
        return ProviderError(f"{self.url} did not answer with a chat completion. The base URL usually ends in /v1.")

    def _explained(self, error: openai.APIError) -> ProviderError:
        resume = "Run the same command again to go on from here."
        if isinstance(error, openai.APITimeoutError):
            return ProviderError(f"{self.url} timed out {RETRIES + 1} times. Raise --timeout. {resume}")
        if not isinstance(error, openai.APIStatusError):
            return ProviderError(f"Cannot reach {self.url}. Check --base-url, and that the server runs.")
        said = str(error.body.get("message", error.body) if isinstance(error.body, dict) else error.body or "")
        said = " ".join((said.replace(self._key, "[key]") if self._key else said).split())[:300]
        if error.status_code == 402 or _EXHAUSTED.search(error.message):
            cause, remedy = "reports that the quota is used up", f"Add credit. {resume}"
        elif error.status_code in (401, 403):
            cause, remedy = "refused the API key", "Set OPENAI_API_KEY to a key that may use this model."
        elif error.status_code == 404 or error.code == "model_not_found":
            cause, remedy = f"has no model {self.model!r}", "Check --model, and that --base-url ends in /v1."
        elif _TOO_LONG.search(error.message):
            cause, remedy = "found the prompt too long", "Use fewer --shots, or --method auto with --prompt-tokens."
        elif error.status_code == 429:
            cause, remedy = "keeps limiting the rate", f"Wait, or lower --concurrency. {resume}"
        else:
            cause, remedy = "failed", resume if error.status_code >= 500 else "Check --model and --base-url."
        return ProviderError(f"{self.url} {cause} (HTTP {error.status_code}: {said!r}). {remedy}")


def _forbid_retry_without_quota(response: Any) -> None:
    """An exhausted quota is a 429 too, but waiting does not cure it."""
    if response.status_code == 429 and _EXHAUSTED.search(response.read().decode(errors="replace")):
        response.headers["x-should-retry"] = "false"
