"""For those who run the service."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

import prometheus_client
from fastapi import APIRouter
from fastapi.responses import PlainTextResponse

from sentikappa.core.results import Document
from sentikappa_service.api.dependencies import Service
from sentikappa_service.services import monitoring

router = APIRouter(tags=["Operations"])

_CHECKS = ThreadPoolExecutor(4, "health")
_JOBS = prometheus_client.Gauge("sentikappa_jobs", "Stored jobs.", ["status"])
_WORKERS = prometheus_client.Gauge("sentikappa_workers", "Workers with a recent heartbeat.")


class Health(Document):
    status: Literal["ok"] = "ok"


@router.get("/health", openapi_extra={"security": []})
async def check_health(context: Service) -> Health:
    """200 once the service can take work, 503 while its database is away. Needs no key."""
    # On threads of its own, so that a busy server is not taken for a dead one.
    await asyncio.wrap_future(_CHECKS.submit(context.database.ping))
    return Health()


@router.get("/metrics", response_class=PlainTextResponse)
def get_prometheus_metrics(context: Service) -> PlainTextResponse:
    """Requests, jobs and workers in Prometheus's format. An experiment's κ is under its own id."""
    load = monitoring.load(context)
    for status, count in load.jobs.items():
        _JOBS.labels(status).set(count)
    _WORKERS.set(load.workers)
    exposition = prometheus_client.generate_latest()
    return PlainTextResponse(exposition, media_type=prometheus_client.CONTENT_TYPE_LATEST)
