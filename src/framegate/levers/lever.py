"""A lever is a value that turns one scene's spec into another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import msgspec
from msgspec import structs

from framegate.errors import MutationError
from framegate.model.row import Criterion, Declaration, Facts, LeverDeclaration, Prediction
from framegate.model.settings import Knob, Patch
from framegate.model.spec import DeliveryDamage, Encode, FrameFilter, SceneSpec, SoundDamage
from framegate.model.vocabulary import SOURCE_DIFFERS, Match, Side
from framegate.model.wording import nearest
from framegate.panel import METRICS
from framegate.panel.encode_side import PERCEPTUAL_METRICS

Expectation = Literal["increase", "decrease", "no_change", "gated"]


@dataclass(frozen=True)
class Lever:
    """A declared change to the pipeline.

    Users set the fields up to `scenes`, which mean what they do in `framegate.toml`. Without
    `expect`, the prediction is that `check` fails.
    """

    name: str
    side: Side = "render"
    what: str = ""
    env: Mapping[str, str] = field(default_factory=dict)
    args: Sequence[str] = ()
    knobs: Mapping[str, Knob] = field(default_factory=dict)
    patch: Patch | None = None
    expect: Mapping[str, Expectation] = field(default_factory=dict)
    scenes: Sequence[str] = ()

    only_where_supported: bool = False  # a scene without its knob is no fault of the lever's
    supersample: int | None = None
    frame_filter: FrameFilter | None = None
    match: Match | None = None  # it is only for scenes with this match
    plant: str | None = None  # the small change whose least size the exam looks for
    encode: Encode | None = None
    delivery: DeliveryDamage | None = None  # done to a copy of the scene's own video
    sound: SoundDamage | None = None  # done to a copy of the scene's own sound
    after_bless: bool = False  # the picture is first changed and blessed, in memory
    witnesses: Sequence[str] | None = None  # the predictions that count; by default all of them
    criterion: Criterion | None = None
    advice: str = ""  # what to do if it is missed; by default, worked out from the numbers

    def __post_init__(self) -> None:
        if self.side not in ("render", "encode"):
            raise self._error(f'its side is "{self.side}". Give "render" or "encode".')
        if not self._changes():
            raise self._error("it changes nothing. Give it `env`, `args`, `knobs` or `patch`.")
        for name, expected in self.expect.items():
            if name not in METRICS:
                raise self._error(f'"{name}" is not a metric. {nearest(name, METRICS)}')
            default = self._by_side(METRICS[name].declaration)
            if default and (default.gate or expected != "no_change"):
                why = (
                    "is not compared when the picture changes"
                    if default.gate
                    else "cannot be moved by it"
                )
                raise self._error(f'{name} {why}, since it has side = "{self.side}".')

    @property
    def rerenders(self) -> bool:
        """Whether it turns a setting of the pipeline, rather than reusing the baseline's frames."""
        return not (self.needs_own_encode or self.delivery or self.sound)

    @property
    def needs_own_encode(self) -> bool:
        """Whether a user's own video could not show it, so that framegate's encode stands in."""
        return bool(self.frame_filter or self.encode)

    @property
    def needed_knobs(self) -> frozenset[str]:
        return frozenset([*self.knobs, *(["scale"] if self.supersample else [])])

    def apply(self, spec: SceneSpec) -> SceneSpec:
        """Return the spec that renders with the lever's settings."""
        scene = structs.replace(
            spec.scene,
            env={**spec.scene.env, **self.env},
            knobs={**spec.scene.knobs, **self.knobs},
            supersample=self.supersample or spec.scene.supersample,
        )
        return replace(
            spec,
            scene=scene,
            shots=tuple(map(self.apply, spec.shots)),
            args=tuple(self.args),
            patch=self.patch,
            mutation=self.name,
        )

    def prediction(self, metric: str) -> Prediction | None:
        if default := self._by_side(METRICS[metric].declaration):
            return default
        expected = self.expect.get(metric)
        if expected == "gated":
            return Prediction(None, False, SOURCE_DIFFERS, "gated")
        if expected == "no_change":
            return Prediction("not_applicable", False)
        return Prediction(expected, metric in self._counting()) if expected else None

    def declaration(self, exempt: Facts) -> LeverDeclaration:
        """`exempt` has the encode-side keys that it changes, with their values afterwards."""
        changes = self._changes()
        criterion = Criterion("every_prediction" if self._counting() else "check_fails")
        return LeverDeclaration(
            self.side,
            "filter" if self.frame_filter or self.delivery or self.sound else "setting",
            self.what
            or "; ".join(
                f"{key} {msgspec.json.encode(to).decode()}" for key, to in changes.items()
            ),
            changes | ({"exempt": exempt} if exempt else {}),
            self.criterion or criterion,
            list(self.scenes),
        )

    def _counting(self) -> Sequence[str]:
        moving = [name for name, way in self.expect.items() if way in ("increase", "decrease")]
        counting = moving if self.witnesses is None else self.witnesses
        return [name for name in counting if name not in PERCEPTUAL_METRICS]

    def _by_side(self, declared: Declaration) -> Prediction | None:
        """Return what follows from the lever's side alone."""
        if self.side == "encode" and declared.side == "render":
            return Prediction("not_applicable", False)
        if self.side == "render" and declared.reference not in (None, "none"):
            return Prediction(None, False, SOURCE_DIFFERS, "gated")
        return None

    def _changes(self) -> Facts:
        changes = {
            "env": dict(self.env),
            "args": list(self.args),
            "knobs": dict(self.knobs),
            "patch": msgspec.to_builtins(self.patch),
            "supersample": self.supersample,
            "filter": self.frame_filter and self.frame_filter.__name__,
            "encode": msgspec.to_builtins(self.encode),
            "delivery": self.delivery,
            "sound": msgspec.to_builtins(self.sound),
            "after_bless": self.after_bless,
        }
        return {key: change for key, change in changes.items() if change}

    def _error(self, problem: str) -> MutationError:
        return MutationError(f'lever "{self.name}": {problem}')
