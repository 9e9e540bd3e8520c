"""The elements of an HTML file."""

from contextlib import suppress
from html.parser import HTMLParser


class Markup(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self._elements: list[tuple[str, dict[str, str], bool]] = []
        self._open_templates = 0
        with suppress(AssertionError):  # how the parser gives up on a malformed declaration
            self.feed(text)

    def having(self, attribute: str, *tags: str, templates: bool = True) -> list[dict[str, str]]:
        """Return the attributes of each element that has this one, and is one of any `tags`."""
        return [
            attributes
            for tag, attributes, in_template in self._elements
            if attribute in attributes and tag in (tags or [tag]) and (templates or not in_template)
        ]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._open_templates += tag == "template"
        attributes = {name: value or "" for name, value in attrs}
        self._elements.append((tag, attributes, self._open_templates > 0))

    def handle_endtag(self, tag: str) -> None:
        self._open_templates -= tag == "template"
