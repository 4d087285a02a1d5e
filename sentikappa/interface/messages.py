"""What Python's functions and the commands tell their user besides the result."""

import logging
from collections.abc import Callable, Mapping
from html import escape
from typing import TypeAlias

from sentikappa.billing.charges import Charge
from sentikappa.datasets.description import Description
from sentikappa.errors import FieldNames, fill_in
from sentikappa.interface.progress import harmless

Tell: TypeAlias = Callable[[str], None]


def log_warning(message: str) -> None:
    logging.getLogger("sentikappa").warning(harmless(message))


def tell_about(dataset: Description, tell: Tell, names: FieldNames) -> None:
    """The rows that were skipped, and what the audit found."""
    for skip in dataset.skipped.reasons:
        tell(f"Skipped {skip.count:,} of the rows: {skip.reason}.")
    for finding in dataset.audit.findings:
        tell(f"Warning: {finding.cause} {fill_in(finding.advice, names)}".strip())


def announce(charges: Mapping[str, Charge], tell: Tell = log_warning) -> None:
    for name, charge in charges.items():
        if charge.new_calls:
            price = "" if charge.cost is None else f", about ${charge.cost:,.2f} at the list price"
            tell(
                f"{name} will get up to {charge.new_calls:,} new calls{price}, and up to "
                f"{charge.further_tries:,} further tries if some time out."
            )


def in_frame(page: str) -> str:
    """For a notebook, so that its styles and the page's leave each other alone."""
    style = "width: 100%; height: 80vh; border: 0"
    return f'<iframe title="Report" style="{style}" srcdoc="{escape(page)}"></iframe>'
