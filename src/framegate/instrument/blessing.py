"""Rendering a scene to bless it. A render that does not repeat would fail its own gate."""

from framegate.errors import GoldenError
from framegate.golden.bless import Blessing, prepare
from framegate.golden.capture import Capture
from framegate.golden.gate import change_between
from framegate.golden.sequence import changed_frames
from framegate.instrument.cache import BlessedPixels
from framegate.instrument.contract import contract_sha256
from framegate.instrument.digests import Digests
from framegate.instrument.scene import capture_of
from framegate.instrument.workbench import Workbench
from framegate.model.row import GitState
from framegate.model.take import Take
from framegate.model.wording import spans


def blessing_for(
    take: Take, bench: Workbench, *, reason: str, git: GitState, last_run: dict[str, str]
) -> Blessing:
    """`last_run` has each scene's source digest; a render that equals it has already repeated."""
    kept = BlessedPixels(take.root)
    with bench.footage(take) as footage:
        digests = Digests(take.scene).add_all(footage, kept.put)
        capture = capture_of(take, footage, digests)
        blessing = prepare(capture, take.scene.pin, reason, git, contract_sha256(take), take.root)
        if last_run.get(take.name) != digests.clip:
            with bench.footage(take, afresh=True) as again:
                _require_equal(
                    capture, capture_of(take, again, Digests(take.scene).add_all(again)), kept
                )
    return blessing


def _require_equal(first: Capture, second: Capture, kept: BlessedPixels) -> None:
    differing = changed_frames(first.digests, second.digests)
    if not differing:
        return
    index, where = differing[0], ""
    if index < min(len(first.digests), len(second.digests)):
        before = kept.get(first.digests[index])  # a command may have overwritten its first frames
        before = next(first.pictures([index]))[1] if before is None else before
        change = change_between(index, before, next(second.pictures([index]))[1], first)
        where = f" In frame {index} the region is {list(change.bbox)} (x, y, width, height)."
    raise GoldenError(
        f"the render does not repeat: two renders differ in frames {spans(differing)}.{where} "
        "Seed what is random and stop what follows the clock, or list the region under `ignore`."
    )
