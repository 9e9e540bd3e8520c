"""Naming what is wrong with a delivered video."""

from framegate.delivery.inspector import Glance, Inspector
from framegate.delivery.kinds import FALSIFYING, FINDING_KINDS
from framegate.delivery.shape import container_findings
from framegate.delivery.stillness import clip_findings

__all__ = [
    "FALSIFYING",
    "FINDING_KINDS",
    "Glance",
    "Inspector",
    "clip_findings",
    "container_findings",
]
