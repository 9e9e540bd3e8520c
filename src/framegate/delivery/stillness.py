"""Faults of the source itself: it shows nothing, or nothing moves."""

from collections.abc import Sequence

from framegate.delivery.kinds import fault
from framegate.model.row import Finding


def clip_findings(digests: Sequence[str], every_frame_one_colour: bool) -> list[Finding]:
    """Judge a clip by its frames' digests."""
    if every_frame_one_colour:
        detail = (
            "Every frame is one flat colour, so viewers see nothing. Check that the scene's "
            'assets load before it is drawn; if it is meant, add accept = ["clip_blank"].'
        )
        return [fault("clip_blank", detail)]
    if len(digests) > 1 and all(digest == digests[0] for digest in digests):
        detail = (
            f"All {len(digests):,} frames equal the first, so viewers see a still. Check that "
            'the time reaches the drawing code; if it is meant, add accept = ["clip_frozen"].'
        )
        return [fault("clip_frozen", detail)]
    return []
