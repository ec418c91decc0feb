"""Asking a chat model within a budget, until its reply is of use, and never paying twice."""

import re
import shutil
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec

from kgstore.induction.errors import TokenCapError, UnusableModelError
from kgstore.induction.scratch import digest
from kgstore.induction.usage import Usage
from kgstore.paths import write_whole
from kgstore.providers.chat import ChatEndpoint, Message, Reply

T = TypeVar("T")

ATTEMPTS = 3
REMINDER = "\nReply in exactly the format asked for, and with nothing else."
_ROOM_TO_REASON = (4_000, 16_000)
_PIECES = re.compile(r"[A-Za-z]{1,5}|\S|\n")
_REASONING = re.compile(r"\A\s*<(think|thinking|reasoning)>.*?(</\1>|\Z)|\A.*^</think>", re.DOTALL | re.MULTILINE)


def count_tokens(text: str) -> int:
    """An estimate that errs high for common tokenizers; the model's own is out of reach."""
    return len(_PIECES.findall(text)) + (len(text.encode()) - len(text)) // 2


def prompt_size(messages: list[Message]) -> int:
    return sum(count_tokens(message["content"]) + 5 for message in messages)


class ChatSession:
    """Replies are kept in `folder`. `token_cap` counts only what this session pays for."""

    def __init__(
        self,
        endpoint: ChatEndpoint,
        folder: Path | None = None,
        *,
        seed: int = 0,
        token_cap: int | None = None,
        concurrency: int = 4,
    ) -> None:
        self.endpoint, self.concurrency = endpoint, concurrency
        self._folder = folder and folder / digest(endpoint.url, endpoint.model)
        self._seed, self._cap = seed, token_cap
        self._changed = threading.Condition()
        self._spent = self._reserved = self._extra_room = 0
        self._last_text = ""
        self.usage = Usage()
        """With what earlier, stopped sessions paid for."""
        for path in self._folder.glob("*.json") if self._folder else ():
            self.usage = self.usage.plus(*msgspec.json.decode(path.read_bytes(), type=Reply)[2:])

    def ask(
        self, messages: list[Message], expected_tokens: int, parse: Callable[[str], T], *, sample: int | None = None
    ) -> T:
        """What `parse` makes of the reply. It is asked again while that is empty. `sample` numbers a random draw."""
        parsed = parse("")
        for attempt in range(ATTEMPTS):
            room = 2 * expected_tokens + 50
            reminded = [*messages[:-1], {"role": "user", "content": messages[-1]["content"] + REMINDER}]
            draw = (sample or 0) * ATTEMPTS + attempt
            temperature = 0.7 if sample is not None or attempt > 1 else 0.0
            reply = self._reply(reminded if attempt else messages, room + self._extra_room, temperature, draw)
            self._last_text = text = _REASONING.sub("", reply.text)
            # The last line of a cut reply may end inside a term, and so name another.
            parsed = parse(text.rpartition("\n")[0] if reply.truncated else text) or parsed
            if reply.truncated and count_tokens(text) < expected_tokens / 2 + 10:
                # The room went on reasoning, which this model will do every time.
                self._extra_room = max(self._extra_room, _ROOM_TO_REASON[min(attempt, 1)])
            elif parsed:
                break
        return parsed

    def greet(self) -> None:
        """Find a bad key or model now, and not after minutes of local work."""
        self._reply([{"role": "user", "content": "Say OK."}], 16, 0.0, 0)

    def give_up(self) -> UnusableModelError:
        """The error for a model that gave nothing. Its replies are dropped, so that a new run asks afresh."""
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
        said = (
            f"Its last reply began {self._last_text.strip()[:120]!r}."
            if self._last_text.strip()
            else "It said nothing."
        )
        return UnusableModelError(
            f"The model {self.endpoint.model!r} gave nothing usable in {ATTEMPTS} tries. {said} "
            "Name a stronger model, or leave --model out to use the local method."
        )

    def _reply(self, messages: list[Message], room: int, temperature: float, draw: int) -> Reply:
        path = self._folder and self._folder / f"{digest(messages, self._seed, draw)}.json"
        if path and path.exists():
            return msgspec.json.decode(path.read_bytes(), type=Reply)
        size = prompt_size(messages)
        self._reserve(size + room)
        try:
            reply = self.endpoint.complete(messages, max_tokens=room, temperature=temperature, seed=self._seed + draw)
            counts = reply.prompt_tokens or size, reply.reply_tokens or count_tokens(reply.text)
            reply = Reply(reply.text.encode(errors="replace").decode(), reply.truncated, *counts)
            if path:
                write_whole(path, msgspec.json.encode(reply))
            with self._changed:
                self._spent += sum(counts)
                self.usage = self.usage.plus(*counts)
            return reply
        finally:
            with self._changed:
                self._reserved -= size + room
                self._changed.notify_all()

    def _reserve(self, tokens: int) -> None:
        with self._changed:
            while self._cap is not None and self._spent + self._reserved + tokens > self._cap:
                if not self._reserved:
                    raise TokenCapError(
                        f"Stopped after {self._spent:,} tokens: the next request may take {tokens:,}, and "
                        f"--max-tokens is {self._cap:,}. Nothing is lost. Run the command again, with the same cap or "
                        "a higher one, to go on from here."
                    )
                self._changed.wait()  # requests in flight usually take less than they reserved
            self._reserved += tokens
