"""A self-contained HTML report for voteens runs."""

from typing import ClassVar

import attrs

import voteens

VOTEENS_INTERFACE = 1


@attrs.frozen
class HtmlReport:
    """One page that opens offline: the verdict, every score, the search, the weights and the errors."""

    file_name: ClassVar[str] = "report.html"

    def render(self, run: voteens.Run) -> bytes:
        from voteens_html.page import render_page

        return render_page(run).encode()


@voteens.hookimpl
def voteens_reports() -> dict[str, type[voteens.Report]]:
    return {"html": HtmlReport}
