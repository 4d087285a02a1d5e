"""How a page is answered: its template, a refusal shown in it, or the way to the next page."""

from collections.abc import AsyncIterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Annotated

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import ChoiceLoader, PackageLoader, PrefixLoader
from starlette.datastructures import FormData
from starlette.types import Scope

from sentikappa.core.phrasing import figure
from sentikappa.errors import SentikappaError, fill_in
from sentikappa.pipelines.jobs.quotes import Quote
from sentikappa.reading.options import NO_COLUMN
from sentikappa.reading.tables.table import MAX_COLUMNS
from sentikappa.report.templating import environment
from sentikappa_service.api.problems import status_of
from sentikappa_service.services import monitoring
from sentikappa_service.web import forms, terms
from sentikappa_service.web.retrying import Retry, quote_retry

_MOST_FIELDS = 3 * MAX_COLUMNS + 1_000
"""The upload form has up to three for each column."""
_ROOT_PATH = ContextVar("root_path", default="")


def _url(path: str) -> str:
    """One of the service's paths as a browser must ask for it, under a proxy's sub-path too."""
    return _ROOT_PATH.get() + path


def _as_id(text: str) -> str:
    """Any text as part of an element's id, by which a patch knows the element again."""
    return text.encode(errors="replace").hex()


TEMPLATES = environment(
    ChoiceLoader(
        [
            PackageLoader("sentikappa_service.web"),
            PackageLoader("sentikappa_service.web", "static"),
            PrefixLoader({"report": PackageLoader("sentikappa.report", ".")}),
        ]
    ),
    auto_reload=True,
)
TEMPLATES.filters.update(as_id=_as_id, usd=terms.dollars, figure=figure)
TEMPLATES.globals.update(
    url=_url,
    NO_COLUMN=NO_COLUMN,
    options=forms.options,
    file_names=forms.file_names,
    column_options=forms.column_options,
    words=terms,
    version=version("sentikappa"),
)


async def _posted(request: Request) -> AsyncIterator[FormData]:
    async with request.form(max_fields=_MOST_FIELDS) as form:
        yield form


Posted = Annotated[FormData, Depends(_posted)]


@dataclass
class FormState:
    """What one form of a page was sent with, and how that was refused."""

    name: str
    values: FormData = field(default_factory=FormData)
    refusal: SentikappaError | None = None
    labels: Mapping[str, str] = field(default_factory=dict)
    """What this form calls its fields, where that is not in `terms.FIELDS`."""
    advice: Mapping[str, str] = field(default_factory=dict)
    """By an error's code, advice that suits this form better than the error's own."""
    quote: Quote | None = None
    """What must be agreed to before the form's job starts."""
    _shown: bool = False

    def label(self, name: str) -> str:
        return self.labels.get(name) or terms.field_label(name)

    def advise(self, advice: str) -> str:
        return fill_in(advice, terms.quoted(self.label))

    def is_wrong(self, *fields: str) -> bool:
        return self.refusal is not None and self.refusal.field in fields

    def take_refusal(self) -> str | None:
        """Only once: a form's last line asks too, for a refusal that no field has shown."""
        shown, self._shown = self._shown, True
        if shown or self.refusal is None:
            return None
        return terms.explain(self.refusal, self.label, self.advice)


def render(
    request: Request, template: str, sent: FormState | None = None, **values: object
) -> Response:
    """The script is told of a refusal with a 200: browsers log any other status as an error."""
    refusal = sent.refusal if sent else None
    posted_plainly = request.method == "POST" and not _by_script(request)
    status = status_of(refusal) if refusal and posted_plainly else 200

    def form_state(name: str) -> FormState:
        return sent if sent and sent.name == name else FormState(name)

    def workers() -> int:
        return monitoring.load(request.app.state.context).workers

    def retrying(job_id: str) -> Retry:
        return quote_retry(request.app.state.context, job_id)

    helpers = {"form_state": form_state, "workers": workers, "retrying": retrying}
    page = fill(template, request.scope, **values, **helpers, request=request)
    # Going back must not show a deleted dataset, or progress that has moved on.
    return HTMLResponse(page, status, {"Cache-Control": "no-store"})


def fill(template: str, scope: Scope, /, **values: object) -> str:
    # Imported macros do not see a template's values, so `url` finds the sub-path here.
    _ROOT_PATH.set(scope.get("root_path", ""))
    return TEMPLATES.get_template(template).render(values)


def go_to(request: Request, path: str) -> Response:
    path = request.scope.get("root_path", "") + path
    if _by_script(request):
        return Response(status_code=204, headers={"Location": path})
    return RedirectResponse(path, 303)


def _by_script(request: Request) -> bool:
    return "x-in-place" in request.headers
