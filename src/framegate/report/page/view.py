"""What the page says, already in words. The scripts in `assets/` only lay it out."""

from typing import Literal

from msgspec import Struct

from framegate.model.difference import Difference
from framegate.model.notation import Box
from framegate.model.outcome import Outcome
from framegate.model.results import ReportAssets
from framegate.model.sound import SoundDifference, Span

Tone = Literal["error", "fail", "inconclusive", "pass", "note"]  # gravest first


class View(Struct, omit_defaults=True):
    pass


class Remark(View):
    tone: Tone
    title: str
    detail: str = ""


class Term(View):
    """A metric in plain words."""

    family: str
    sentence: str
    unit: str
    optimum: str


class ReadingView(View):
    metric: str
    value: str
    tone: Tone
    verdict: str = ""
    before: str = ""
    change: str = ""
    limit: str = ""
    detail: str = ""


class Track(View):
    """A line of the timeline. Each span is a first and a last frame."""

    label: str
    tone: Tone
    spans: list[tuple[int, int]]
    frames: str


class Plot(View):
    """The least and greatest float32 of every `step` frames. If `step` is 1, `low` is empty."""

    metric: str
    n_frames: int
    step: int
    low: bytes
    high: bytes
    peak_frame: int  # the worst, or where neither way is better, the one farthest from the mean
    peak_name: str  # what the caption calls it
    dips: bool  # it has the least value, not the greatest


class Trend(View):
    """A metric over the ledger, one entry a row: a float64 (NaN for none) and two uint16.

    These number the scene's notes: why the line breaks before the row, and why it was blessed.
    """

    metric: str
    values: bytes
    breaks: bytes
    blesses: bytes
    worse: list[int] = []  # the rows at which it regressed


class Trends(View):
    notes: list[str]  # the first is empty, and stands for no note
    trends: list[Trend]


class PicturePair(View):
    """Two pictures of one frame, by their numbers in the page. Boxes are in frame coordinates."""

    frame: int
    pictures: tuple[int | None, int | None]
    origin: tuple[int, int]
    window: Box | None
    facts: list[str]
    frame_before: int  # the frame that the first picture is of
    approximate: bool = False  # the first picture is from a lossy copy
    crop: Box | None = None  # where the pictures were cut down to fit the page


class SoundSide(View):
    label: str
    peaks: list[bytes]  # as in `Waveform`


class SoundView(View):
    """Two sounds that differ. The gallery has their audio, if it fits."""

    sides: list[SoundSide]
    seconds: float
    playable: Span
    faults: list[SoundDifference]


class Details(View):
    """The part of a scene that is built when it is opened."""

    n_frames: int
    fps: float | None = None
    differences: list[Difference] = []
    tracks: list[Track] = []
    readings: list[ReadingView] = []
    plots: list[Plot] = []
    colours: list[tuple[str, str]] = []  # off the palette: the colour, and what is known of it
    ignored: list[Box] = []
    sides: tuple[str, str] = ("Blessed", "Now")
    command: str = ""
    sounds: list[SoundView] = []
    same_picture: bool = False  # the video is there only for the sound to be played with


class SceneView(View):
    name: str
    outcome: Outcome
    gist: str = ""
    format: str = ""
    remarks: list[Remark] = []
    details: Details | None = None
    assets: ReportAssets = ReportAssets()
    blessed_anew: bool = False  # its goldens changed since the base revision
    label: str = ""  # stands in for the outcome's name

    @property
    def needs_review(self) -> bool:
        return self.outcome is not Outcome.PASS or self.blessed_anew


class Trials(View):
    """The scenes on which a lever had one outcome, each with its evidence."""

    tone: Tone
    outcome: str
    evidence: dict[str, str]


class LeverView(View):
    name: str
    tone: Tone
    outcome: str
    what: str
    advice: str
    trials: list[Trials]
    smallest: list[str]


class Review(View):
    verb: str
    outcome: Outcome
    headline: str
    scenes: list[SceneView]
    context: list[str] = []
    remarks: list[Remark] = []
    terms: dict[str, Term] = {}
    levers: list[LeverView] = []
    advice: str = ""  # introduces `command`
    command: str = ""
    label: str = ""  # stands in for the outcome, on a page that is no verdict
