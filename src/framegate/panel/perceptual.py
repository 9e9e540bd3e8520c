"""Family V: libvmaf's scores, for scenes that ask. They never count toward a lever's criterion."""

from statistics import fmean

from framegate.panel.metric import MAXIMUM, MINIMUM, Metrics

PERCEPTUAL_METRICS = Metrics()


@PERCEPTUAL_METRICS.declare(
    "V", "score", MAXIMUM,
    "Netflix's estimate of perceived quality, up to 100.",
    lacking="libvmaf needs a picture of at least 32×32", reference="lossless",
)  # fmt: skip
def vmaf(scores: list[float]) -> float | None:
    return fmean(scores) if scores else None


@PERCEPTUAL_METRICS.declare(
    "V", "score", MINIMUM,
    "How visible the banding in the video is: 0 is none, and about 5 starts to annoy.",
    lacking="CAMBI needs a picture with a side of at least 216 and none under 32",
    reference="lossless",
)  # fmt: skip
def cambi(scores: list[float]) -> float | None:
    return fmean(scores) if scores else None
