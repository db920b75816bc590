"""One HTML file that needs nothing else: no script, no font and no picture from elsewhere."""

import hashlib
import io
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from importlib.resources import files

import matplotlib.style

from wekaplugin import __version__, progress
from wekaplugin.files import StrPath, write_text
from wekaplugin.report.plots.panel import THIRD, Gallery, Panel
from wekaplugin.report.tables import escaped, room_for, table_html, tag
from wekaplugin.text.tables import TextTable

Block = Gallery | Panel | TextTable

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_MOST_TEXT_LINES = 3000
_MOST_TEXT_WIDTH = 1000
# Text stays text, so that the browser finds the glyphs of any script. The salt makes pages repeatable.
_SVG_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "wekaplugin", "font.sans-serif": ["DejaVu Sans"]}
_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])


class Page:
    """Every string that it is given is shown as text. Plots are drawn when it is written."""

    def __init__(self, title: str, facts: Mapping[str, str]) -> None:
        self._title, self._facts = title, facts
        self._headings: list[str] = []
        self._parts: list[str | Panel] = []

    def section(self, heading: str, note: str = "", *, is_sheet: bool = False) -> None:
        """A sheet is set closely, and is printed on a page of its own."""
        self._parts += ["</section>"] * bool(self._headings)
        self._headings.append(heading)
        kind = ' class="sheet"' * is_sheet
        self._parts.append(f'<section id="part{len(self._headings)}"{kind}>{tag("h2", heading)}')
        self.note(note)

    def note(self, text: str) -> None:
        self._parts += [tag("p", text)] * bool(text)

    def heading(self, text: str) -> None:
        self._parts.append(tag("h3", text))

    def blanks(self, *names: str) -> None:
        """Lines to write on."""
        self._parts.append(f'<p class="blanks">{"".join(tag("span", name) for name in names)}</p>')

    def add(self, *blocks: Block, marked: str | None = None) -> None:
        """Side by side, as far as they fit. A table's row that starts with `marked` stands out."""
        self._parts += [
            _legend(block.legend) for block in blocks if isinstance(block, Gallery) and block.legend
        ]
        self._parts.append('<div class="panels">')
        for block in blocks:
            if isinstance(block, Gallery):
                self._parts += block.panels
            elif isinstance(block, Panel) and block.title == self._headings[-1]:
                self._parts.append(replace(block, title=""))
            else:
                self._parts.append(table_html(block, marked) if isinstance(block, TextTable) else block)
        self._parts.append("</div>")

    def folded(self, summary: str, content: str | TextTable) -> None:
        """Closed until the reader opens it."""
        inside = table_html(content) if isinstance(content, TextTable) else _preformatted(content)
        self._parts.append(f"<details>{tag('summary', summary)}{inside}</details>")

    def write(self, path: StrPath, command_line: str) -> None:
        """`command_line` is what repeats the result."""
        self.section("To repeat this", f"With wekaplugin {__version__}:")
        self._parts.append(tag("pre", command_line, ' class="command"'))
        with progress.shown():
            write_text(
                path, "\n".join([*self._head(), *self._body("plot"), "</section></main></body></html>\n"])
            )

    def fragment(self) -> str:
        """For another's page, whose look and identifiers it must leave alone."""
        rules = re.sub(r"(?m)^( *)([^@{}\n ][^{}\n]*) \{", _scoped, _style())
        body = re.sub(r' id="part\d+"', "", "\n".join(self._body("\0")))
        body = body.replace("\0", "plot" + hashlib.sha256(body.encode()).hexdigest()[:8])
        top = f"<style>{rules}</style>{tag('p', self._title)}"
        return f'<div class="wekaplugin">{top}<main>{body}</section></main></div>'

    def _head(self) -> list[str]:
        links = (tag("a", text, f' href="#part{k}"') for k, text in enumerate(self._headings, 1))
        facts = (f"<div>{tag('dt', name)}{tag('dd', text)}</div>" for name, text in self._facts.items())
        return [
            '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            '<link rel="icon" href="data:,">',
            tag("title", self._title),
            f"<style>\n{_style()}</style></head><body>",
            f"<header>{tag('h1', self._title)}<dl>{''.join(facts)}</dl>",
            f"<nav>{''.join(links)}</nav></header><main>",
        ]

    def _body(self, name: str) -> Iterator[str]:
        plots = sum(not isinstance(part, str) for part in self._parts)
        with _drawing(), progress.task("Drawing", plots) as advance:
            for place, part in enumerate(self._parts):
                if isinstance(part, str):
                    yield part
                else:
                    yield _pictures(part, f"{name}{place}")
                    advance()


@contextmanager
def _drawing() -> Iterator[None]:
    """The user's own matplotlib settings, such as TeX or a dark theme, are not for pages."""
    with matplotlib.style.context(["default", _SVG_STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"Glyph \d+ .*missing from|Matplotlib currently does not support")
        yield


def _style() -> str:
    return files(__package__).joinpath("page.css").read_text("utf-8")


def _scoped(rule: re.Match[str]) -> str:
    own = ("" if each in ("body", ":root") else each for each in rule[2].split(", "))
    return f"{rule[1]}{', '.join(f'.wekaplugin {each}' for each in own)} {{"


def _pictures(plot: Panel, name: str) -> str:
    """A wide plot is drawn again for a narrow page, where its text would shrink."""
    if plot.width <= THIRD:
        return _picture(plot, name, "")
    room = room_for(95 * plot.width)
    return _picture(plot, name, f"over-{room}") + _picture(plot.narrowed(), f"{name}n", f"under-{room}")


def _picture(plot: Panel, name: str, kind: str) -> str:
    figure = plot.alone()
    stream = io.StringIO()
    figure.savefig(stream, format="svg", dpi=200, metadata=_NO_METADATA)
    drawing = stream.getvalue()
    drawing = re.sub(r"<[^>]*>", lambda found: _own_ids(found[0], name), drawing[drawing.index("<svg") :])
    caption = f"<figcaption>{tag('b', plot.title) * bool(plot.title)}{tag('span', plot.figure)}</figcaption>"
    drawing = re.sub(r">\n\s*<", "><", drawing)
    width = figure.get_figwidth() * 100
    return f'<figure class="{kind}" style="width:{width:.0f}px">{caption}{drawing}</figure>'


def _own_ids(element: str, name: str) -> str:
    """All pictures of a page share one space of identifiers."""
    return re.sub(r'( id="|url\(#|href="#)', rf"\g<1>{name}-", re.sub(r'^<g id="[^"]*"', "<g", element))


def _legend(colours: Mapping[str, str]) -> str:
    items = (
        f'<li><i style="background:{colour}"></i>{escaped(name)}</li>' for name, colour in colours.items()
    )
    return f'<ul class="legend">{"".join(items)}</ul>'


def _preformatted(text: str) -> str:
    lines = text.expandtabs().strip("\n").split("\n")
    shown = [line if len(line) <= _MOST_TEXT_WIDTH else f"{line[:_MOST_TEXT_WIDTH]}…" for line in lines]
    if len(lines) > _MOST_TEXT_LINES:
        shown[_MOST_TEXT_LINES:] = [f"and {len(lines) - _MOST_TEXT_LINES:,} more lines"]
    return "<pre>{}</pre>".format("\n".join(map(escaped, shown)))
