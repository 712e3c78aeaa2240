"""One question at a time to an OpenAI-compatible server, with a structured answer.

A server's own words are never shown: they may quote the sentence, or the key.
"""

import ipaddress
import json
import os
import re
import threading
import time
from collections import Counter
from collections.abc import Mapping
from typing import Any, NoReturn
from urllib.parse import urlsplit

from rexkg.errors import InputError, require_at_least, require_extra

NO_KEY = "none"  # the client insists on one, and local servers ask for none
REQUEST = {"temperature": 0, "max_completion_tokens": 2048}
LONGEST_WAIT = 120  # seconds; the client refuses a longer Retry-After
FATAL = {
    401: "It refuses the key. Put a valid one in the environment variable that extractor.api_key_env names.",
    402: "The account has no credit left.",
    403: "The key may not use this model.",
    404: "Check extractor.model, and that extractor.base_url ends as the server's API does, usually in /v1.",
    429: "Its rate limit or your quota is used up. Wait, or lower extractor.concurrency or requests_per_minute.",
}


class Unanswered(Exception):
    """This question got no usable answer, and the next one may. The message is the kind of fault."""


class Outage(Unanswered):
    """The fault is the server's, whatever the question."""


class Stopped(BaseException):
    """No Exception, which the client would take for a broken connection, and try again."""


class Chat:
    def __init__(
        self,
        base_url: str,
        model: str,
        api_key_env: str = "OPENAI_API_KEY",
        requests_per_minute: int | None = None,
        retries: int = 6,
        timeout: int = 120,
        request: Mapping[str, Any] | None = None,
    ) -> None:
        require_extra("An LLM extractor", "llm", "openai")
        import openai

        require_at_least(0, "extractor.retries", retries)
        require_at_least(1, "extractor.timeout", timeout)
        if requests_per_minute is not None:
            require_at_least(1, "extractor.requests_per_minute", requests_per_minute)
        self.host, self.model = _host(base_url), model
        self.settings, self.stop = _settings(request), threading.Event()
        self.used: Counter[str] = Counter()
        self.pause, self.next_turn, self.lock = 60 / (requests_per_minute or float("inf")), 0.0, threading.Lock()
        hooks: Any = {"request": [self._wait_for_turn], "response": [self._hold_back]}
        # Reports go to this server alone: not where it redirects to, and not through a proxy if it is on this machine.
        transport = openai.DefaultHttpxClient(
            follow_redirects=False, trust_env=not _is_local(self.host), event_hooks=hooks
        )
        self.client = openai.OpenAI(
            base_url=base_url, api_key=_key(api_key_env), max_retries=retries, timeout=timeout, http_client=transport
        )

    def __call__(self, instructions: str, question: str, name: str, fields: Mapping[str, Any]) -> list[dict[str, str]]:
        """The answer's list under `name`, whose items have the `fields` of this JSON Schema."""
        schema = _object({name: {"type": "array", "items": _object(fields)}})
        reply = self._send(
            messages=[{"role": "system", "content": instructions}, {"role": "user", "content": question}],
            response_format={"type": "json_schema", "json_schema": {"name": name, "strict": True, "schema": schema}},
        )
        try:
            tokens = getattr(reply.usage, "total_tokens", 0)
            with self.lock:
                self.used.update(requests=1, tokens=tokens if isinstance(tokens, int) else 0)
            choice = reply.choices[0]
            if choice.finish_reason == "length":
                raise Unanswered("cut off")
            if choice.finish_reason == "content_filter" or choice.message.refusal:
                raise Unanswered("refused")
            items = list.copy(json.loads(choice.message.content)[name])  # raises unless it is a list
            return [{field: str.strip(item[field]) for field in fields} for item in items]
        except AttributeError, LookupError, RecursionError, TypeError, ValueError:
            raise Unanswered("not in the form asked for") from None

    def give_up(self, message: str) -> NoReturn:
        self.stop.set()
        raise InputError(message) from None

    def _send(self, **content: Any) -> Any:
        import openai

        try:
            return self.client.chat.completions.create(model=self.model, extra_body=self.settings, **content)
        except openai.APITimeoutError:
            raise Outage("timed out") from None
        except openai.APIConnectionError:
            self.give_up(f"{self.host} cannot be reached. Check extractor.base_url, and the server.")
        except openai.APIStatusError as error:
            status = error.status_code
            if status in FATAL or status < 400:
                way_out = FATAL.get(status, "It redirects. Give the final address as extractor.base_url.")
                self.give_up(f"{self.host} answers with status {status}. {way_out}")
            about = f" about {error.param}" if error.param in (*self.settings, *content) else ""
            raise (Outage if status >= 500 else Unanswered)(f"status {status}{about}") from None
        except openai.APIError, ValueError:
            raise Unanswered("not in the form asked for") from None

    def _wait_for_turn(self, request: object) -> None:
        """Spaces all requests, the client's retries too."""
        while True:
            with self.lock:
                if (wait := self.next_turn - time.monotonic()) <= 0:
                    self.next_turn = time.monotonic() + self.pause
            if self.stop.wait(max(wait, 0)):
                raise Stopped
            if wait <= 0:
                return

    def _hold_back(self, response: Any) -> None:
        """The client waits out a Retry-After in one thread. This makes the others wait too."""
        if response.status_code == 429 and re.fullmatch(
            r"\d+(\.\d+)?", wait := response.headers.get("retry-after", "")
        ):
            with self.lock:
                self.next_turn = max(self.next_turn, time.monotonic() + min(float(wait), LONGEST_WAIT))


def _settings(request: Mapping[str, Any] | None) -> dict[str, Any]:
    if not isinstance(request, Mapping | None) or any(
        re.search("key|auth|header", str(key).lower()) for key in request or ()
    ):
        raise InputError(
            "extractor.request maps settings such as temperature to values. It is saved, so it takes no key."
        )
    return {name: value for name, value in {**REQUEST, **(request or {})}.items() if value is not None}


def _object(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": dict(fields), "required": list(fields), "additionalProperties": False}


def _host(base_url: object) -> str:
    try:
        parts = urlsplit(str(base_url))
        is_address = (
            parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and str(base_url).isprintable()
        )
    except ValueError:
        is_address = False
    if not is_address:
        raise InputError("Give the server as extractor.base_url=http://localhost:8000/v1. There is no default.")
    if parts.username or parts.password or parts.query:
        raise InputError("Options are saved, so extractor.base_url may hold no key. Put it in OPENAI_API_KEY.")
    return str(parts.hostname)


def _is_local(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _key(variable: object) -> str:
    if not re.fullmatch(r"[A-Z_][A-Z\d_]*", str(variable)):
        raise InputError("extractor.api_key_env is the name of an environment variable, in capitals, and not the key.")
    key = os.environ.get(str(variable), "").strip() or NO_KEY
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable} holds characters that no key has. Set it again.")
    return key
