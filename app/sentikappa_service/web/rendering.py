"""How a page is answered: its template, a refusal shown in it, or the way to the next page."""

from collections.abc import AsyncIterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Annotated

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import ChoiceLoader, PackageLoader, PrefixLoader
from markupsafe import Markup
from starlette.datastructures import FormData
from starlette.types import Scope

from sentikappa.core.phrasing import figure
from sentikappa.errors import SentikappaError
from sentikappa.pipelines.jobs.quotes import Quote
from sentikappa.reading.options import NO_COLUMN
from sentikappa.reading.tables.table import MAX_COLUMNS
from sentikappa.report.templating import environment
from sentikappa_service.api.problems import status_of
from sentikappa_service.services import monitoring
from sentikappa_service.services.jobs import jobs
from sentikappa_service.services.jobs.retrying import Retry, quote_retry
from sentikappa_service.web import advice, forms, terms
from sentikappa_service.web.advice import Link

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
    _controls: dict[str, Link] = field(default_factory=dict)
    _advised: list[list[str]] = field(default_factory=list)

    def label(self, name: str) -> str:
        return self.labels.get(name) or terms.field_label(name)

    def offers(self, name: str, element_id: str, label: str | None = None) -> str:
        """Notes that the page has a control for this field, so that advice can lead to it."""
        self._controls.setdefault(name, Link(f"#{element_id}", f"“{label or self.label(name)}”"))
        return ""

    def is_wrong(self, *fields: str) -> bool:
        return self.refusal is not None and self.refusal.field in fields

    def concerns(self, *fields: str) -> bool:
        """Whether the refusal is about any of these fields, or its advice names one."""
        if self.refusal is None:
            return False
        wordings = advice.wordings(self.refusal.code, self.refusal.advice, self.advice)
        named = {name for wording in wordings for name in advice.fields_in(wording)}
        return self.is_wrong(*fields) or not named.isdisjoint(fields)

    def advise(self, own: str, code: str = "") -> Markup:
        """Keeps the advice's place. Only once the page is complete are its controls known."""
        self._advised.append(advice.wordings(code, own, self.advice))
        return self._place(len(self._advised) - 1)

    def take_refusal(self) -> Markup | None:
        """Only once: a form's last line asks too, for a refusal that no field has shown."""
        shown, self._shown = self._shown, True
        if shown or self.refusal is None:
            return None
        cause = terms.explain(self.refusal, self.label)
        return Markup("{} {}").format(cause, self.advise(self.refusal.advice, self.refusal.code))

    def with_advice(self, page: str, other_pages: Mapping[str, Link]) -> str:
        """The complete page, with this form's advice in its places."""
        for number, wordings in enumerate(self._advised):
            worded = advice.word(wordings, {**other_pages, **self._controls})
            page = page.replace(self._place(number), worded)
        return page

    def _place(self, number: int) -> Markup:
        """A comment, which no user's text can imitate, since that is escaped."""
        return Markup("<!-- advice {} {} -->").format(self.name, number)


def render(
    request: Request, template: str, sent: FormState | None = None, **values: object
) -> Response:
    """The script is told of a refusal with a 200: browsers log any other status as an error."""
    refusal = sent.refusal if sent else None
    posted_plainly = request.method == "POST" and not _by_script(request)
    status = status_of(refusal) if refusal and posted_plainly else 200

    states = {sent.name: sent} if sent else {}

    def form_state(name: str) -> FormState:
        return states.setdefault(name, FormState(name))

    def workers() -> int:
        return monitoring.load(request.app.state.context).workers

    def retrying(job_id: str) -> Retry:
        return quote_retry(request.app.state.context, job_id)

    def exists(job_id: str) -> bool:
        return jobs.exists(request.app.state.context, job_id)

    helpers = {"exists": exists, "form_state": form_state, "workers": workers, "retrying": retrying}
    page = fill(template, request.scope, **values, **helpers, request=request)
    other_pages = _other_pages(getattr(values.get("dataset"), "id", None))
    for state in states.values():
        page = state.with_advice(page, other_pages)
    # Going back must not show a deleted dataset, or progress that has moved on.
    return HTMLResponse(page, status, {"Cache-Control": "no-store"})


def _other_pages(dataset_id: str | None) -> dict[str, Link]:
    return {
        name: Link(_url(address.format(dataset=dataset_id)), text)
        for name, (address, text) in advice.OTHER_PAGES.items()
        if dataset_id or "{dataset}" not in address
    }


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
