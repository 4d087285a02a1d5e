"""One call to an OpenAI-compatible chat endpoint, and the meaning of each reply."""

import json
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, ValidationError

from sentikappa.billing.budget import Body, Call
from sentikappa.core.systems import Answer
from sentikappa.errors import UpstreamFailure
from sentikappa.settings import Settings
from sentikappa.systems.remote import faults
from sentikappa.systems.remote.calls import Outcome
from sentikappa.systems.remote.faults import FailedCall, NoLabel, TransientError
from sentikappa.systems.remote.proxies import is_loopback

if TYPE_CHECKING:
    import httpx

_PATH = "/chat/completions"
_MOST_REPLY_BYTES = 8 * 2**20
_BROKEN_OFF = ("error", "insufficient_system_resource", "aborted", "abort")
# These two only word the reason, and spare a check of the key after a filter's 403. Whatever else
# a service says about a text is judged by whether other texts succeed.
_TOO_LONG = re.compile(r"context.(length|size|window)|(prompt|input) is too long|model.len", re.I)
_FILTER = re.compile(r"content.(filter|policy|management)|moderation|input was flagged", re.I)
_RETRY_DELAY = re.compile(r"retryDelay\W+(\d+(?:\.\d+)?)s")

_FILTERED = Answer(None, reason="the service's content filter refused the text")
_CHANGE_THE_MODEL = "Change the prompt, or choose a model that follows it (SENTIKAPPA_LLM_MODEL)."
_CHECK_THE_SETTINGS = (
    "Check SENTIKAPPA_LLM_URL, SENTIKAPPA_LLM_MODEL and SENTIKAPPA_LLM_PARAMETERS."
)
_CHECK_THE_KEY = "Check SENTIKAPPA_LLM_API_KEY."
_EMPTY = FailedCall(
    "the reply is empty", "gave an empty reply", _CHANGE_THE_MODEL, worth_a_second_try=True
)


class _Chunk(BaseModel):
    type: str = "text"
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Chunk] | None = None
    refusal: str | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(chunk.text for chunk in self.content if chunk.type == "text")
        return self.content or self.refusal or ""


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


class _Error(BaseModel):
    code: int | str | None = None


class _Failure(BaseModel):
    error: _Error | str


class _Reply(NamedTuple):
    status: int
    text: str
    retry_after: str | None


def base_url(settings: Settings) -> str:
    """Without the path that each call adds, but with any query string."""
    address, mark, query = (settings.llm_url or "").partition("?")
    return f"{address.rstrip('/').removesuffix(_PATH)}{mark}{query}"


@dataclass
class ChatClient:
    """Safe to share among threads. Failures are raised unchained, since causes can hold the key."""

    settings: Settings
    read_label: Callable[[str, bool], Answer | None]
    """Given what the model wrote, and whether it finished."""
    _takes_temperature: bool = True

    def send(self, call: Call) -> Outcome:
        reply = self._complete(call.body)
        return {call.key: reply} if isinstance(reply, Answer) else reply

    def _complete(self, body: Body) -> Answer | NoLabel | FailedCall:
        if self.settings.llm_parameters is not None:
            return self._read(self._post(body))
        # Reasoning models refuse a temperature, and spend any limit of tokens on thinking.
        plain = {"model": body["model"], "messages": body["messages"]}
        if self._takes_temperature:
            reply = self._post({**plain, "temperature": 0})
            if reply.status not in (400, 422) or "temperature" not in reply.text.lower():
                return self._read(reply)
            self._takes_temperature = False
        return self._read(self._post(plain))

    def _post(self, body: Body) -> _Reply:
        import httpx

        seconds, content = self.settings.remote_timeout_seconds, bytearray()
        deadline = time.monotonic() + seconds
        address, mark, query = base_url(self.settings).partition("?")
        headers = {"Content-Type": "application/json"}
        if key := self.settings.llm_api_key:
            headers["Authorization"] = f"Bearer {key.get_secret_value()}"
            if "api-version=" in query:  # Azure's older address
                headers["api-key"] = key.get_secret_value()
        try:
            if urlsplit(address).scheme not in ("http", "https"):
                raise ValueError
            url, sent = f"{address}{_PATH}{mark}{query}", json.dumps(body)
            with _connections(is_loopback(url)).stream(
                "POST", url, content=sent, headers=headers, timeout=seconds
            ) as response:
                # Some services send spaces while they wait, which no timeout of a read notices.
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > _MOST_REPLY_BYTES:
                        raise _not_a_completion()
                    if time.monotonic() > deadline and not chunk.strip():
                        raise faults.timed_out(seconds)
        except (httpx.InvalidURL, httpx.LocalProtocolError, ValueError):
            raise UpstreamFailure(
                "SENTIKAPPA_LLM_URL is not a usable URL, or SENTIKAPPA_LLM_API_KEY has a stray "
                "character."
            ) from None
        except httpx.RequestError as error:
            billed = not isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            if isinstance(error, httpx.TimeoutException):
                raise faults.timed_out(seconds, billed=billed) from None
            raise faults.unreachable(error, "SENTIKAPPA_LLM_URL", billed=billed) from None
        text = content.decode(errors="replace")
        return _Reply(response.status_code, text, response.headers.get("Retry-After"))

    def _read(self, reply: _Reply) -> Answer | NoLabel | FailedCall:
        if not 200 <= reply.status < 300:
            return self._read_refusal(reply)
        try:
            choice = _Completion.model_validate_json(reply.text).choices[0]
        except ValidationError:
            return self._read_late_error(reply)
        ending = choice.finish_reason or ""
        if ending.startswith("content_filter"):
            return _FILTERED
        if ending in _BROKEN_OFF:
            raise TransientError(f"broke off its reply ({ending})")
        text = choice.message.text if choice.message else ""
        if answer := self.read_label(text, ending != "length"):
            return answer
        if ending == "length":
            return NoLabel(
                "the reply reached its token limit without a label",
                self._quote(text),
                "Raise max_tokens in SENTIKAPPA_LLM_PARAMETERS, or the server's own limit.",
            )
        if not text.strip():
            return _EMPTY
        return NoLabel("the reply is not a label", self._quote(text), _CHANGE_THE_MODEL)

    def _read_late_error(self, reply: _Reply) -> Answer | NoLabel | FailedCall:
        """A gateway that has already said 200 gives the status in the body."""
        try:
            error = _Failure.model_validate_json(reply.text).error
        except ValidationError:
            if _has_no_choice(reply.text):
                return _EMPTY
            raise _not_a_completion() from None
        code = str(error.code) if isinstance(error, _Error) else ""
        status = int(code) if code.isdecimal() else 400 if _FILTER.search(reply.text) else 502
        try:
            return self._read_refusal(reply._replace(status=status))
        except TransientError as fault:
            raise replace(fault, billed=True) from None

    def _read_refusal(self, reply: _Reply) -> Answer | NoLabel | FailedCall:
        status, text = reply.status, reply.text
        if "insufficient_quota" in text:
            raise UpstreamFailure("The quota of SENTIKAPPA_LLM_API_KEY is used up.")
        delay = _RETRY_DELAY.search(text)
        wait = faults.seconds_until(reply.retry_after or (delay[1] if delay else None))
        faults.raise_if_transient(status, wait, "SENTIKAPPA_LLM_RATE")
        if status == 402 and reply.retry_after:
            raise TransientError("answered 402, to wait for credit", billed=False, wait=wait)
        if status in (400, 403, 422) and _FILTER.search(text):
            return _FILTERED
        # These two are not quoted: some services echo a part of the key.
        if status == 401:
            raise UpstreamFailure("`llm` answered 401.", _CHECK_THE_KEY)
        if status == 403:
            reason = "the service refused the text (403)"
            return FailedCall(reason, "answered 403", _CHECK_THE_KEY, may_be_a_setting=True)
        what = f"answered {status}, {self._quote(text)}"
        if status == 402:
            raise UpstreamFailure(f"`llm` {what}.", "Add credit for SENTIKAPPA_LLM_API_KEY.")
        if status not in (400, 413, 422, 451):
            reason = f"the service refused the text ({status})"
            return FailedCall(reason, what, _CHECK_THE_SETTINGS, may_be_a_setting=True)
        if _TOO_LONG.search(text):
            advice = "Lower max_tokens in SENTIKAPPA_LLM_PARAMETERS, or raise the server's context."
            return FailedCall("the text is too long for the model", what, advice)
        # Its message may repeat the text, so the row's reason has only its code.
        code = _error_code(text) or status
        return FailedCall(f"the service refused the text ({code})", what, _CHECK_THE_SETTINGS)

    def _quote(self, text: str) -> str:
        return faults.quote(text, self.settings.llm_api_key)


def _not_a_completion() -> UpstreamFailure:
    advice = "Check SENTIKAPPA_LLM_URL, which often ends in /v1."
    return UpstreamFailure("The reply is not a chat completion.", advice)


def _has_no_choice(reply: str) -> bool:
    """Whether it is a completion all the same, as services give for a prompt that they block."""
    try:
        fields = json.loads(reply)
    except (ValueError, RecursionError):
        return False
    if not isinstance(fields, dict) or fields.get("choices"):
        return False
    return "choices" in fields or fields.get("object") == "chat.completion"


def _error_code(reply: str) -> str | None:
    """The service's own name for a refusal, such as `data_inspection_failed`."""
    try:
        error = _Failure.model_validate_json(reply).error
    except ValidationError:
        return None
    code = str(error.code or "") if isinstance(error, _Error) else ""
    return code if re.fullmatch(r"[\w.-]{1,60}", code, re.ASCII) else None


@cache
def _connections(direct: bool) -> "httpx.Client":
    import httpx

    limits = httpx.Limits(max_connections=None, max_keepalive_connections=None)
    # A client that is given its transport reads no proxy from the environment.
    transport = httpx.HTTPTransport(limits=limits) if direct else None
    return httpx.Client(limits=limits, transport=transport)
