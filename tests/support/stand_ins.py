"""Real HTTP servers on loopback that play Watson and a chat endpoint, faults included.

Their answers are made from a few words and a hash, and say nothing about the real services.
"""

import base64
import json
import re
import secrets
import sys
import threading
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs


@dataclass
class Reply:
    status: int = 200
    body: object = None
    """Text goes as HTML, anything else as JSON."""
    headers: dict = field(default_factory=dict)


RESET = Reply(status=0)
"""Drops the connection without a reply."""

SPACES = Reply(status=0)
"""Says 200, and then sends spaces until the caller hangs up, as some gateways do."""


@dataclass
class Call:
    number: int
    path: str
    headers: object
    body: dict
    time: float


def error(status, message, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return Reply(status, {"error": message, "code": status}, headers)


def score_of(text):
    words = text.lower().split()
    if "good" in words or "bad" in words:
        return 0.8 if "good" in words else -0.8
    return [-0.6, 0, 0.6][zlib.crc32(text.encode(errors="replace")) % 3]


def label_of(text):
    score = score_of(text)
    return "positive" if score > 0 else "negative" if score < 0 else "neutral"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        content = self.rfile.read(int(self.headers["Content-Length"]))
        reply = self.server.stand_in.handle(self.path, self.headers, content)
        if reply is SPACES:
            self._send_spaces()
        if reply is RESET or reply is SPACES:
            self.close_connection = True
            return
        is_page = isinstance(reply.body, str)
        payload = (reply.body if is_page else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        self.send_header("Content-Type", "text/html" if is_page else "application/json")
        self.send_header("Content-Length", str(len(payload)))
        for name, value in reply.headers.items():
            self.send_header(name, value)
        try:
            self.end_headers()
            self.wfile.write(payload)
        except ConnectionError:  # The caller timed out.
            self.close_connection = True

    def _send_spaces(self):
        self.send_response(200)
        self.end_headers()
        with suppress(ConnectionError):
            while True:
                self.wfile.write(b" ")
                time.sleep(0.02)

    def log_message(self, *arguments):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 512

    def handle_error(self, *arguments):
        if not isinstance(sys.exception(), ConnectionError):  # A caller that was stopped
            super().handle_error(*arguments)


class _StandIn:
    """A context manager. `script` sees each call first, and may return a `Reply` of its own."""

    def __init__(self, delay=0.0, port=0):
        self.delay = delay
        self.script = lambda call: None
        self.calls = []
        self.key = f"key-{secrets.token_hex(12)}"
        self._released = threading.Event()
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", port), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._released.set()
        self._server.shutdown()
        self._server.server_close()

    def reset(self):
        self.calls = []
        self.script = lambda call: None
        self._released.set()
        self._released = threading.Event()

    def hang(self, call):
        """A script: no reply until `reset`, and then the usual one."""
        self._released.wait()

    def handle(self, path, headers, content):
        with self._lock:
            call = Call(len(self.calls), path, headers, json.loads(content), time.monotonic())
            self.calls.append(call)
        time.sleep(self.delay)
        return self.script(call) or self.answer(call)


class WatsonStandIn(_StandIn):
    def __init__(self, delay=0.0, port=0):
        super().__init__(delay, port)
        self.token_script = lambda number: None
        self.token_requests = 0
        self.token_seconds = 3600
        self._tokens = set()

    @property
    def environment(self):
        """With the token service's URL, without which the SDK would go to IBM."""
        return {
            "NATURAL_LANGUAGE_UNDERSTANDING_APIKEY": self.key,
            "NATURAL_LANGUAGE_UNDERSTANDING_URL": self.url,
            "NATURAL_LANGUAGE_UNDERSTANDING_AUTH_URL": self.url,
            "SENTIKAPPA_WATSON_RATE": "1000",
        }

    def handle(self, path, headers, content):
        if path != "/identity/token":
            return super().handle(path, headers, content)
        self.token_requests += 1
        return self.token_script(self.token_requests - 1) or self._sign_in(content)

    def _sign_in(self, form):
        if parse_qs(form.decode()).get("apikey") != [self.key]:
            message = "Provided API key could not be found."
            return Reply(400, {"errorCode": "BXNIM0415E", "errorMessage": message})
        now = int(time.time())
        parts = [{"alg": "RS256"}, {"iat": now, "exp": now + self.token_seconds}, "unsigned"]
        encoded = (base64.urlsafe_b64encode(json.dumps(part).encode()) for part in parts)
        token = ".".join(part.decode().rstrip("=") for part in encoded)
        self._tokens.add(f"Bearer {token}")
        return Reply(body={"access_token": token})

    def answer(self, call):
        if call.path != "/v1/analyze?version=2022-08-10":
            return error(404, "Not Found")
        if call.headers["Authorization"] not in self._tokens:
            return error(401, "Unauthorized")
        if "language" not in call.body:
            return error(422, "not enough text for language id")
        text = call.body["text"]
        verdict = {"score": score_of(text), "label": label_of(text)}
        sentiment = {"document": verdict}
        if targets := call.body["features"]["sentiment"].get("targets"):
            found = [{"text": target, **verdict} for target in targets if target in text]
            if not found:
                return error(400, "target(s) not found")
            sentiment = {"targets": found}
        return watson_reply(sentiment)


def watson_reply(sentiment):
    return Reply(body={"usage": {"text_units": 1, "features": 1}, "sentiment": sentiment})


class ChatStandIn(_StandIn):
    @property
    def environment(self):
        return {
            "SENTIKAPPA_LLM_URL": f"{self.url}/v1",
            "SENTIKAPPA_LLM_API_KEY": self.key,
            "SENTIKAPPA_LLM_MODEL": "stand-in",
            "SENTIKAPPA_LLM_RATE": "1000",
        }

    def answer(self, call):
        if call.path != "/v1/chat/completions":
            return error(404, "Not Found")
        if call.headers["Authorization"] != f"Bearer {self.key}":
            return error(401, f"Incorrect API key provided: {call.headers['Authorization']}")
        text = data_in(call)["text"]
        if labels := labels_in(call):
            side = ["negative", "neutral", "positive"].index(label_of(text))
            named = (label for label in labels if label in text.split())
            return chat_reply(next(named, labels[side * (len(labels) - 1) // 2]))
        return chat_reply(label_of(text))


def labels_in(call):
    """Those that the question lists, if it is not about polarity. A text that holds one gets it."""
    listed = re.search(r"\[.*\]", call.body["messages"][-1]["content"].rpartition("\n")[2])
    return listed and json.loads(listed[0])


def data_in(call):
    """The JSON object on the first line of the user's message."""
    return json.loads(call.body["messages"][-1]["content"].partition("\n")[0])


def chat_reply(content, finish_reason="stop"):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
    return Reply(body={"choices": [choice]})
