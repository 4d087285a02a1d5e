"""One call to Watson through IBM's SDK, and the meaning of each reply."""

import re
from dataclasses import replace
from functools import lru_cache
from threading import Lock
from typing import Any

from pydantic import BaseModel, Field, SecretStr, ValidationError

from sentikappa.billing.budget import Body, Call
from sentikappa.core.scale import POLARITY_WORDS
from sentikappa.core.systems import Answer
from sentikappa.errors import UpstreamFailure
from sentikappa.systems.remote import faults
from sentikappa.systems.remote.faults import TransientError, quote
from sentikappa.systems.remote.proxies import proxy_exemption

API_VERSION = "2022-08-10"
MOST_CALLS_AT_ONCE = 128
KEY_SETTING = "NATURAL_LANGUAGE_UNDERSTANDING_APIKEY"
URL_SETTING = "NATURAL_LANGUAGE_UNDERSTANDING_URL"
_AUTH_URL_SETTING = "NATURAL_LANGUAGE_UNDERSTANDING_AUTH_URL"

# IBM does not document its error texts, so these are loose.
_NO_TARGET = re.compile(
    r"target.*not found|(cannot|could not) (locate|find).*(target|phrase)", re.I
)
_NO_TEXT = re.compile(r"(text|content).*(empty|too short)|(empty|not enough) (text|content)", re.I)
_NO_LANGUAGE = re.compile(r"unsupported.*language|language.*not supported", re.I)

_TARGET_NOT_FOUND = Answer(None, reason="Watson did not find the target in the text")


class _Verdict(BaseModel):
    text: str = ""
    label: str | None = Field(None, pattern=f"^({'|'.join(POLARITY_WORDS)})$")
    score: float = Field(ge=-1, le=1)

    @property
    def polarity(self) -> int:
        """IBM promises a target's score, but not its label."""
        sign = (self.score > 0) - (self.score < 0)
        return sign if self.label is None else POLARITY_WORDS.index(self.label) - 1


class _Sentiment(BaseModel):
    document: _Verdict | None = None
    targets: list[_Verdict] = []


class _Reply(BaseModel):
    sentiment: _Sentiment | None = None
    usage: Any = None
    warnings: list[Any] = []


class WatsonClient:
    """Safe to share among threads. Failures are raised unchained, since causes can hold the key."""

    def __init__(self, key: SecretStr, url: str, auth_url: str | None, timeout: float) -> None:
        from ibm_cloud_sdk_core.authenticators import NoAuthAuthenticator
        from ibm_watson import NaturalLanguageUnderstandingV1

        self._key, self._url, self._auth_url, self._timeout = key, url, auth_url, timeout
        self._tokens: Any = None
        self._signing_in = Lock()
        # Under the SDK's own name, a stray ibm-credentials.env could turn off the TLS checks.
        self._service = NaturalLanguageUnderstandingV1(
            API_VERSION, NoAuthAuthenticator(), service_name="sentikappa_private_nlu"
        )
        self._service.http_adapter.init_poolmanager(1, MOST_CALLS_AT_ONCE)

    def analyze(self, call: Call) -> dict[str, Answer]:
        """An answer for each of the call's parts."""
        reply = self._post(call.body)
        answers = {}
        for key, part in call.parts.items():
            own = reply
            if reply is _TARGET_NOT_FOUND and part is not call.body and not targets_in(part):
                # The refusal, which is not billed, says nothing of the text as a whole.
                own = self._post(part)
            answers[key] = own if isinstance(own, Answer) else _answer_in(own, part, self._key)
        return answers

    def _post(self, body: Body) -> _Reply | Answer:
        """An `Answer` is a refusal of this text."""
        from ibm_cloud_sdk_core import ApiException

        headers = {"Authorization": f"Bearer {self._token()}", "X-Watson-Learning-Opt-Out": "true"}
        try:
            self._service.set_service_url(self._url)
            reply = self._service.analyze(
                **body, headers=headers, timeout=self._timeout, proxies=proxy_exemption(self._url)
            )
        except ApiException as error:
            return self._read_refusal(error, body)
        except ValueError:
            raise UpstreamFailure(f"{URL_SETTING} is not a usable URL.") from None
        except OSError as error:
            raise self._no_reply(error, URL_SETTING) from None
        return _parse(reply.get_result())

    def _token(self) -> str:
        from ibm_cloud_sdk_core import ApiException
        from ibm_cloud_sdk_core.authenticators import IAMAuthenticator

        with self._signing_in:
            # A token manager that has failed once blocks for a minute, so only a good one is kept.
            tokens, self._tokens = self._tokens, None
            try:
                if tokens is None:
                    key = self._key.get_secret_value()
                    tokens = IAMAuthenticator(key, url=self._auth_url).token_manager
                    tokens.http_config = {"timeout": self._timeout}
                    tokens.proxies = proxy_exemption(tokens.url)
                token: str = tokens.get_token()
            except ApiException as error:
                try:
                    _raise_if_transient(error)
                except TransientError as fault:
                    raise replace(fault, billed=False) from None
                raise UpstreamFailure(
                    f"IBM's token service answered {error.status_code}, "
                    f"{quote(error.message, self._key)}.",
                    f"Check {KEY_SETTING}.",
                ) from None
            except Exception as error:
                if isinstance(error, OSError) and not isinstance(error, ValueError):
                    raise replace(self._no_reply(error, _AUTH_URL_SETTING), billed=False) from None
                raise UpstreamFailure(
                    f"IBM's token service gave no token ({type(error).__name__}).",
                    f"Check {KEY_SETTING}, which takes no quotes or braces, and "
                    f"{_AUTH_URL_SETTING}.",
                ) from None
            self._tokens = tokens
            return token

    def _read_refusal(self, error: Any, body: Body) -> Answer:
        _raise_if_transient(error)
        status, message = error.status_code, str(error.message)
        if status in (400, 422):
            if _NO_TARGET.search(message):
                return _TARGET_NOT_FOUND
            if _NO_TEXT.search(message):
                return Answer(None, reason="the text is too short for Watson")
            if _NO_LANGUAGE.search(message):
                raise _unsupported_language(body) from None
        if status in (401, 403):
            self._tokens = None
        advice = {
            401: f"Check that {KEY_SETTING} and {URL_SETTING} belong to the same instance.",
            403: f"The plan's quota may be used up, or {KEY_SETTING} may not open this instance.",
            404: f"Check {URL_SETTING}.",
        }.get(status, "The run stops, since leaving rows out could bias it.")
        said = quote(message, self._key)
        raise UpstreamFailure(f"Watson answered {status}, {said}.", advice) from None

    def _no_reply(self, error: OSError, setting: str) -> TransientError:
        from requests import Timeout
        from urllib3.exceptions import MaxRetryError

        # Only a connection that was never made is reported as having run out of tries.
        billed = not any(isinstance(cause, MaxRetryError) for cause in error.args)
        if isinstance(error, Timeout):
            return faults.timed_out(self._timeout, billed=billed)
        return faults.unreachable(error, setting, billed=billed)


shared_client = lru_cache(maxsize=4)(WatsonClient)
"""Keeps the token and the connections from one request to the next."""


def targets_in(body: Body) -> list[str]:
    """Empty for a body that asks only about the whole text."""
    targets: list[str] = body["features"]["sentiment"].get("targets", [])
    return targets


def _parse(result: object) -> _Reply:
    try:
        reply = _Reply.model_validate(result)
    except ValidationError:
        raise _unreadable() from None
    if reply.sentiment is None and reply.usage is None:
        raise _unreadable()
    return reply


def _answer_in(reply: _Reply, body: Body, key: SecretStr) -> Answer:
    """What the reply says to the question of `body`. It may answer others too."""
    sentiment = reply.sentiment or _Sentiment()
    if asked := targets_in(body):
        wanted = {target.casefold() for target in asked}
        found = [verdict for verdict in sentiment.targets if verdict.text.casefold() in wanted]
    else:
        found = [sentiment.document] if sentiment.document else []
    if found:
        strongest = max(found, key=lambda verdict: (abs(verdict.score), -verdict.score))
        return Answer(strongest.polarity, strongest.score)
    if _NO_LANGUAGE.search(str(reply.warnings)):
        raise _unsupported_language(body)
    if unknown := [warning for warning in reply.warnings if not _NO_TARGET.search(str(warning))]:
        raise TransientError(f"gave no sentiment, with the warning {quote(unknown[0], key)}")
    if asked:
        return _TARGET_NOT_FOUND
    raise _unreadable()


def _unreadable() -> UpstreamFailure:
    return UpstreamFailure("The reply is not a Watson sentiment reply.", f"Check {URL_SETTING}.")


def _raise_if_transient(error: Any) -> None:
    wait = faults.seconds_until(error.http_response.headers.get("Retry-After"))
    faults.raise_if_transient(error.status_code, wait, "SENTIKAPPA_WATSON_RATE")


def _unsupported_language(body: Body) -> UpstreamFailure:
    return UpstreamFailure(
        f"Watson has no sentiment for the language '{body['language']}' (unsupported text "
        "language).",
        "Check the dataset's $language.",
        code="unsupported_language",
        field="language",
    )
