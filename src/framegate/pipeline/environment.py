"""What a row must know of the machine and the libraries to say whether it is comparable."""

import platform
from functools import cache

import av
import numpy as np

from framegate import __version__
from framegate.media.clip import Renderer
from framegate.media.encode import OwnEncode, x264_argv
from framegate.media.info import VideoInfo
from framegate.model.row import UNKNOWN_BUILD, Facts
from framegate.model.spec import Encode
from framegate.pixels.convert import CONVERSIONS
from framegate.pixels.machine_code import processor_features

_SCALE_FILTER = f"{CONVERSIONS}; to 4:4:4: bicubic centre-sited"
_ARCHITECTURES = {"amd64": "x86_64", "arm64": "aarch64"}
# The features for which encoders have other code, and so give other streams; best first.
_LEVELS = {
    "avx512vbmi2": "avx512_icl", "avx512bw": "avx512_skx", "avx2": "avx2", "avx": "avx",
    "sse4.2": "sse42", "sve": "sve",
}  # fmt: skip


def versions() -> dict[str, str]:
    return {
        "framegate": __version__,
        "python": platform.python_version(),
        "av": av.__version__,
        "numpy": np.__version__,
    }


def render_facts(renderer: Renderer) -> Facts:
    build = UNKNOWN_BUILD if renderer.build is None else renderer.build
    return {"renderer": renderer.name, "renderer_build": build, **renderer.facts}


def own_encode_facts(encoder: OwnEncode, settings: Encode) -> Facts:
    build = encoder.info.encoder_build
    return {
        "encoder": "framegate",
        "isa": _architecture(),  # the encode is pinned to give one stream on all CPUs of a kind
        # The bundled x264 states no revision, so the wheel that it came in stands for one.
        "x264_sei": f"{build}, PyAV {av.__version__}" if build else UNKNOWN_BUILD,
        "pix_fmt": encoder.info.settings.get("pix_fmt"),
        "scale_filter": _SCALE_FILTER,
        "settings": {"crf": encoder.info.settings.get("crf")},
        **encode_keys(settings),
    }


def encode_keys(settings: Encode) -> Facts:
    """Return the comparability keys that a lever on framegate's own encode can change."""
    return {
        "x264_argv": x264_argv(settings.crf),
        "planes": f"{settings.matrix} {'full' if settings.full_range else 'limited'}",
        "dropped_frames": int(settings.drop_middle_frame),
    }


def pipeline_facts(info: VideoInfo) -> Facts:
    """A user's settings are what is under test, so they are recorded but refuse nothing."""
    stated = {"encoder_build": info.encoder_build, "encoder_threads": info.encoder_threads}
    return {
        "encoder": "pipeline",
        "isa": instruction_set(),
        "scale_filter": _SCALE_FILTER,
        "settings": info.settings,
        **{key: value for key, value in stated.items() if value is not None},
    }


@cache
def instruction_set() -> str:
    level = "asimd" if _architecture() == "aarch64" else "baseline"
    features = processor_features()
    level = next((name for feature, name in _LEVELS.items() if feature in features), level)
    return f"{_architecture()} {level}"


def _architecture() -> str:
    machine = platform.machine().lower()
    return _ARCHITECTURES.get(machine, machine)
