"""A survey from the cache, where these pixels were measured with these settings before."""

import imagecodecs
import PIL
from msgspec import msgpack

from framegate.instrument.cache import measurements
from framegate.instrument.contract import file_sha256, palette_hex
from framegate.instrument.digests import Digests, Memo
from framegate.instrument.environment import instruction_set, versions
from framegate.instrument.survey import Survey, survey
from framegate.model.take import Take
from framegate.panel import METRICS
from framegate.sources.footage import Footage


def recalled_survey(footage: Footage, take: Take, *, pictures: bool) -> tuple[Digests, Survey]:
    shelf = measurements(take.root)
    settings = _all_but_the_pixels(footage, take, pictures)
    memo_key = settings + _decoding(take)
    known: Memo = {}
    # Hashing first is a second pass over the frames, worth it only if nothing else has changed.
    if (memo := shelf.read(memo_key)) is not None:
        known = msgpack.decode(memo, type=Memo)
        digests = Digests(take.scene, known).add_all(footage)
        if stored := shelf.read(settings + digests.clip):
            if digests.memo != known:
                shelf.write(memo_key, msgpack.encode(digests.memo))
            return digests, msgpack.decode(stored, type=Survey)
        known = digests.memo
    digests = Digests(take.scene, known)
    found = survey(footage, take, digests, pictures=pictures)
    shelf.write(settings + digests.clip, msgpack.encode(found))
    shelf.write(memo_key, msgpack.encode(digests.memo))
    return digests, found


def _decoding(take: Take) -> str:
    """Spell out the scene, and all that stands between a frame's bytes and its digests."""
    factors = [each.scene.supersample for each in take.with_shots()]
    decoders = versions(), imagecodecs.__version__, PIL.__version__
    return repr((take.name, factors, take.scene.ignore, decoders))


def _all_but_the_pixels(footage: Footage, take: Take, pictures: bool) -> str:
    """Spell out everything else that a survey depends on."""
    video = footage.video and (file_sha256(footage.video), instruction_set())
    scene = take.declared_rate or footage.rate, take.scene.matte, palette_hex(take)
    metrics = {name: metric.declaration.version for name, metric in METRICS.items()}
    return repr((video, take.encode, scene, take.scene.metrics, metrics, versions(), pictures))
