"""The web page: `/` and the paths under `/ui/`. It calls the services that the API calls."""

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from sentikappa_service.web import (
    added_rows,
    changes,
    datasets,
    experiments,
    jobs,
    labelling,
    listings,
    models,
    new_experiment,
    shares,
    sheets,
    titles,
    upload,
)

_ROUTERS = (
    upload.router,
    listings.router,
    datasets.router,
    added_rows.router,
    sheets.router,
    changes.router,
    new_experiment.router,
    experiments.router,
    models.router,
    labelling.router,
    shares.router,
    jobs.router,
    titles.router,
)


def add_pages(app: FastAPI) -> None:
    for router in _ROUTERS:
        app.include_router(router, include_in_schema=False)
    app.mount(
        "/ui/static", StaticFiles(packages=[(__name__, "static"), ("sentikappa.report", "static")])
    )
