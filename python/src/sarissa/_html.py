"""The pieces of what a notebook shows. Text is escaped here, so that no name or value can become markup."""

import html
from collections.abc import Iterable

from ._errors import printable


class _Markup(str):
    """HTML that this module has made."""


def _escaped(text: str) -> str:
    return text if isinstance(text, _Markup) else html.escape(printable(text))


def paragraph(text: str) -> str:
    return f"<p>{_escaped(text)}</p>"


def bar(parts: Iterable[tuple[str, int]]) -> str:
    """Colours side by side, each as wide as its share of the counts, and never too narrow to see."""
    spans = [f'<span style="flex:{count} 0 2px;background:{colour}"></span>' for colour, count in parts if count]
    return _Markup(f'<span style="display:flex;width:10em;height:0.9em">{"".join(spans)}</span>')


def table(headings: Iterable[str], rows: Iterable[Iterable[str | int]]) -> str:
    body = "".join(f"<tr>{''.join(_cell('td', value) for value in row)}</tr>" for row in rows)
    return (
        f"<table><thead><tr>{''.join(_cell('th', text) for text in headings)}</tr></thead><tbody>{body}</tbody></table>"
    )


def _cell(tag: str, value: str | int) -> str:
    side, text = ("left", _escaped(value)) if isinstance(value, str) else ("right", f"{value:,}")
    return f'<{tag} style="text-align:{side}">{text}</{tag}>'
