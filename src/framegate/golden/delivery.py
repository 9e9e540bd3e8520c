"""Holding today's delivered file to the blessed one."""

from collections.abc import Iterator, Sequence
from typing import Literal

from framegate.golden.quality import Weighing
from framegate.golden.timing import timing_change
from framegate.model.delivery import (
    Delivered,
    DeliveryChange,
    DeliveryReport,
    Fault,
)
from framegate.model.wording import named_frames

_PLACE_SLACK = 16  # pixels


def judge_delivery(
    blessed: Delivered | None,
    today: Delivered | None,
    digests: Sequence[str] | None,
    *,
    faulty: bool = False,
) -> DeliveryReport | None:
    """`digests` are the frames', if those are as blessed. `faulty` is for unaccepted faults."""
    if today is None:
        gone = DeliveryChange("video", "the scene has no video now, though one was blessed")
        return DeliveryReport("changed", [gone]) if blessed else None
    if blessed is None:
        return DeliveryReport("unblessed")
    changes = list(_form_changes(blessed, today))
    if faulty:  # the rest would only list the fault's effects
        return DeliveryReport("faulty", changes)
    if retimed := timing_change(blessed.times, today.times):
        changes.append(DeliveryChange("timing", f"the video {retimed}"))
    changes += _fault_changes(blessed.faults, today.faults, digests)
    weighing = Weighing(blessed, today, same_picture=digests is not None)
    changes += weighing.losses()
    loss = weighing.loss_db()
    state: Literal["unchanged", "within_margin", "better", "changed", "worse"]
    if changes:
        state = "worse" if any(change.worse for change in changes) else "changed"
    elif (blessed.packets_sha256, blessed.quality) == (today.packets_sha256, today.quality):
        state = "unchanged"
    else:
        state = "better" if weighing.clearly_better() else "within_margin"
    return DeliveryReport(
        state, changes, loss and round(loss, 2), blessed.allowed_worse, weighing.same_picture
    )


def _form_changes(blessed: Delivered, today: Delivered) -> Iterator[DeliveryChange]:
    for key, old in blessed.form.items():
        if (new := today.form.get(key, old)) != old:
            lost = (key, new) == ("alpha", "no")
            detail = f"the video's {key} changed from {old} to {new}"
            yield DeliveryChange(
                key, "the video has lost its alpha channel" if lost else detail, lost
            )


def _fault_changes(
    blessed: list[Fault], today: list[Fault], digests: Sequence[str] | None
) -> Iterator[DeliveryChange]:
    def place(fault: Fault) -> list[object]:
        """Within a run of held frames, which of them is missing is only a guess."""
        return [digests[at] if digests and 0 <= at < len(digests) else at for at in fault.frames]

    def alike(one: Fault, other: Fault) -> bool:
        edges = zip(one.box or (0,) * 4, other.box or (0,) * 4, strict=True)
        near = all(abs(first - second) <= _PLACE_SLACK for first, second in edges)
        return one.kind == other.kind and place(one) == place(other) and near

    new = [fault for fault in today if not any(alike(fault, old) for old in blessed)]
    for fault in new:
        known = any(old.kind == fault.kind for old in blessed)
        where = f" in {named_frames(fault.frames)}" if fault.frames else ""
        how = "is not where it was blessed" if known else "was not in the blessed video"
        detail = f"the accepted fault {fault.kind}{where} {how}"
        yield DeliveryChange(fault.kind, detail, frames=fault.frames, box=fault.box)
    for old in blessed:
        if not any(
            alike(fault, old) or (fault in new and fault.kind == old.kind) for fault in today
        ):
            yield DeliveryChange(old.kind, f"the fault {old.kind} that was blessed is gone")
