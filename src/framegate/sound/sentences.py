"""Each difference of sound, in words."""

from collections.abc import Mapping, Sequence

from msgspec import structs

from framegate.model.sound import SoundDifference, Span, times
from framegate.sound.events import Mark
from framegate.sound.mixing import louder, speaker

_NOTICED_EARLY_MS, _NOTICED_LATE_MS = 45, 125  # by most viewers, after ITU-R BT.1359


def of_track(difference: SoundDifference, number: int) -> SoundDifference:
    return structs.replace(difference, text=f"Track {number + 1}: {difference.text}", track=number)


def no_track() -> SoundDifference:
    return SoundDifference("sound_missing", "The sound is missing: there is no track for it.")


def silent() -> SoundDifference:
    return SoundDifference("sound_missing", "The sound is missing: its track is silent.")


def new_track(layout: str) -> SoundDifference:
    return SoundDifference("sound_differs", f"There is a new sound track ({layout}).")


def no_longer_silent() -> SoundDifference:
    return SoundDifference("sound_differs", "There is sound on a track that was silent.")


def offset(by: float, span: Span | None = None) -> SoundDifference:
    where = f" {times([span])}" if span else ""
    text = f"The sound is {_late(by)}{where}. {_how_bad(by)}"
    return SoundDifference("sound_offset", text, _rounded(span), round(by, 1))


def drift(first: tuple[float, float], last: tuple[float, float]) -> SoundDifference:
    """Each is a time in seconds, with the lag there in milliseconds."""
    (start, early), (end, late) = first, last
    text = (
        f"The sound drifts: it is {_late(early)} at {max(start, 0):.2f} s and {_late(late)} at "
        f"{end:.2f} s. {_how_bad(max(early, late, key=abs))}"
    )
    span = _rounded((max(start, 0), end))
    return SoundDifference("sound_drift", text, span, round(float(late - early), 1))


def gain(by: float, span: Span | None = None, *, upmixed: bool = False) -> SoundDifference:
    where = f" {times([span])}" if span else ""
    text = f"The sound is {louder(by)}{where}."
    if upmixed and abs(by + 3) < 0.6:
        text += (
            ' FFmpeg loses 3 dB when it makes stereo of mono; "pan=stereo|c0=c0|c1=c0" does not.'
        )
    return SoundDifference("sound_gain", text, _rounded(span), round(by, 2))


def channels(clauses: Sequence[str]) -> SoundDifference:
    text = ", and ".join(clauses)
    return SoundDifference("sound_channels", f"{text[0].upper()}{text[1:]}.")


def out_of_step(lags: Mapping[str, float]) -> SoundDifference:
    """Each channel that is out of step has its lag behind the others, in milliseconds."""
    clauses = [f"the {speaker(name)} channel is {_late(by)}" for name, by in lags.items()]
    return channels([*clauses[:-1], f"{clauses[-1]} against the rest of the sound"])


def gap(span: Span) -> SoundDifference:
    return SoundDifference("sound_gap", f"The sound drops out {times([span])}.", _rounded(span))


def cut_off(span: Span) -> SoundDifference:
    text = f"The mix goes on after the picture ends, and is not delivered {times([span])}."
    return SoundDifference("sound_gap", text, _rounded(span))


def differs(span: Span, mark: Mark) -> SoundDifference:
    what = {
        Mark.ADDED: "Something was added to the sound",
        Mark.LOST: "A part of the sound is gone",
    }.get(mark & (Mark.ADDED | Mark.LOST), "The sound is different")
    return SoundDifference("sound_differs", f"{what} {times([span])}.", _rounded(span))


def edited(span: Span, by: float) -> SoundDifference:
    text = f"The sound is different {times([span])}, which makes the rest {_late(by)}."
    return SoundDifference("sound_differs", text, _rounded(span))


def another() -> SoundDifference:
    return SoundDifference("sound_differs", "The sound is different nearly throughout.")


def tone(hertz: float, *, more: bool) -> SoundDifference:
    cause = "a filter, distortion or an added noise" if more else "a filter or a missing layer"
    text = (
        f"The sound has {'more' if more else 'less'} around {float(f'{hertz:.1g}'):,.0f} Hz "
        f"throughout, as from {cause}."
    )
    return SoundDifference("sound_differs", text)


def at_most(differences: list[SoundDifference], most: int) -> list[SoundDifference]:
    """Let one entry stand for all but the first few, which are of one kind and have their times."""
    spans = [each.seconds for each in differences[most - 1 :] if each.seconds]
    if len(spans) < 2:
        return differences
    span = spans[0][0], spans[-1][1]
    text = f"The same happens in {len(spans):,} more places, {times([span])}."
    return [*differences[: most - 1], SoundDifference(differences[0].kind, text, span)]


def _late(by: float) -> str:
    return "on time" if abs(by) < 2 else f"{abs(by):,.0f} ms {'late' if by > 0 else 'early'}"


def _how_bad(by: float) -> str:
    limit = _NOTICED_LATE_MS if by > 0 else _NOTICED_EARLY_MS
    if abs(by) >= limit:
        return "Viewers will notice that."
    return f"Most viewers notice that only from {limit} ms."


def _rounded(span: Span | None) -> Span | None:
    return span and (round(float(span[0]), 3), round(float(span[1]), 3))
