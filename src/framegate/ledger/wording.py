"""How messages write what a row holds. A row's text is anyone's, so it is kept to one line."""

import json
from collections.abc import Collection
from itertools import islice


def one_line(text: str, most: int = 300) -> str:
    """Spell out line ends and control characters, and cut what is too long."""
    kept = text if len(text) <= most else text[: most - 1] + "…"
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in kept)


def shown(value: object) -> str:
    """Write any value of a row."""
    if isinstance(value, float):
        return f"{value:,.6f}".rstrip("0").rstrip(".") if abs(value) < 1e15 else f"{value:g}"
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    if isinstance(value, str) and value:
        return one_line(value, 80)
    return one_line(json.dumps(value, ensure_ascii=False, default=repr), 80)


def listed(names: Collection[str], most: int = 6) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(shown, islice(names, most))) + more
