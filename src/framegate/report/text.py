"""Words and numbers as every report writes them."""

import re

from framegate.model.row import Value
from framegate.model.wording import PLACEHOLDER_REASON, command_line, shown

FAMILY_NAMES = {
    "A": "Edges and colours",
    "B": "Against the goldens",
    "C": "Edges after encoding",
    "D": "Flat colour after encoding",
    "E": "Flicker",
    "F": "Size",
    "G": "Ringing",
    "H": "Motion",
    "Q": "Every pixel after encoding",
    "V": "Perceptual scores",
}
LEVER_KINDS = {"setting": "a real setting", "filter": "a planted defect"}
BETTER = {"minimize": "lower is better", "maximize": "higher is better", None: ""}
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out the characters that would steer a terminal or break an XML parser."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def number(value: Value | None) -> str:
    if value is None:
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return shown(value)


_FROM_A_PROPOSAL = command_line("bless", "--from", "proposal.zip", "--reason", PLACEHOLDER_REASON)
PROPOSAL_ADVICE = (
    f"To bless this render on another machine, fetch the proposal and run: `{_FROM_A_PROPOSAL}`"
)
