"""Systems built outside the service, on a cache and a rate limit held in memory."""

import os
import threading
import time
from unittest.mock import patch

from sentikappa.core.corpus import Question
from sentikappa.evaluation import building
from sentikappa.systems.choosing import SystemSpec, choose
from sentikappa.systems.definition import SystemContext
from sentikappa.systems.registry import SYSTEMS
from sentikappa_service.settings import Settings

_CONTEXT_FIELDS = ("language", "answers", "pacer")


class MemoryAnswers:
    def __init__(self):
        self.stored = {}

    def known(self, keys):
        return set(self.get(keys))

    def get(self, keys):
        return {key: self.stored[key] for key in keys if key in self.stored}

    def put(self, system, answers):
        self.stored.update(answers)


class MemoryPacer:
    def __init__(self):
        self.bookings = []
        self._free_at = 0.0
        self._lock = threading.Lock()

    def reserve(self, system, seconds):
        with self._lock:
            now = time.monotonic()
            start = max(now, self._free_at)
            self._free_at = start + seconds
            self.bookings.append(seconds)
            return start - now


def settings_from(environment):
    """Blind to the developer's own variables and `.env`, which may hold real credentials."""
    with patch.dict(os.environ, {"HOME": os.environ.get("HOME", ""), **environment}, clear=True):
        return Settings(_env_file=None)


def context_for(environment=None, *, language="en", answers=None, pacer=None, **fields):
    settings = settings_from(environment or {})
    answers, pacer = answers or MemoryAnswers(), pacer or MemoryPacer()
    return SystemContext(settings, language, answers, pacer, **fields)


def build(name, environment=None, **keywords):
    """Keywords are fields of the context, or else options. `context` gives a whole one."""
    fields = {x: keywords.pop(x) for x in _CONTEXT_FIELDS if x in keywords}
    context = keywords.pop("context", None) or context_for(environment, **fields)
    definition = SYSTEMS[name]
    return definition.build(definition.options(**keywords), context)


def questions(texts, *aliases):
    return [Question(text, aliases) for text in texts]


def key_of(system, text, *aliases):
    """Where the system caches its answer."""
    keys = set()
    system.check(questions([text], *aliases), keys)
    [key] = keys
    return key


def ask(system, texts, *aliases):
    return system.answer(questions(texts, *aliases), lambda count: None)


def numbered(count):
    return [f"text number {number}" for number in range(count)]


def charged(name, context, **options):
    """The system as a job builds it, with its charges and those of the systems that it asks."""
    return building.build(choose(SystemSpec(name=name, **options), context.language, ""), context)
