"""The members' pages as HTML. Each is drawn from rows of the members' table alone."""

from typing import Any

from trustprop.web.members.bands import BANDS, LEAST_RATERS
from trustprop.web.rendering import TEMPLATES


def page_html(template: str, **values: Any) -> str:
    return TEMPLATES.get_template(f"members/{template}.html").render(
        bands=BANDS, least_raters=LEAST_RATERS, **values
    )
