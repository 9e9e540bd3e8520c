"""Choosing the pictures and videos that fit in the page."""

from dataclasses import dataclass, field

from framegate.model.playback import Playback
from framegate.model.sound import SoundReview
from framegate.report.page.pairs import Pictures, cropped, worst_first
from framegate.report.page.view import PicturePair, SceneView

_PAIR_OVERHEAD = 1000  # its tags, caption and boxes
_SOUNDS_SHARE = 0.3
_VIDEOS_SHARE = 0.5  # of the room that the sounds leave, so that exact pictures have the rest
_CROPPED_ROUND_SHARE = 0.8  # a round that must be cropped leaves some room for the next
_SMALLEST_EXTRA = 60_000  # below this, a scene's further pictures show too little


@dataclass
class Gallery:
    """`room` counts bytes of PNG and WebM. Equal pictures are stored once, under a number."""

    room: int
    numbers: dict[bytes, int] = field(default_factory=dict)
    pairs: dict[int, dict[str, list[PicturePair]]] = field(
        default_factory=dict
    )  # by scene, then kind
    left_out: dict[int, int] = field(default_factory=dict)
    n_cropped: int = 0
    playbacks: dict[int, Playback] = field(default_factory=dict)  # by scene
    unplayed: set[int] = field(default_factory=set)
    sounds: dict[int, list[SoundReview]] = field(default_factory=dict)  # by scene
    unheard: set[int] = field(default_factory=set)

    def admit_sounds(self, offers: dict[int, list[SoundReview]]) -> None:
        """A scene gets all of its sounds or none, since one is of little use without the other."""
        floor = self.room * (1 - _SOUNDS_SHARE)
        costs = {
            scene: sum(_PAIR_OVERHEAD + len(each.before.audio + each.after.audio) for each in own)
            for scene, own in offers.items()
        }
        for scene in sorted(offers, key=costs.__getitem__):
            if self.room - costs[scene] < floor:
                self.unheard.add(scene)
            else:
                self.room -= costs[scene]
                self.sounds[scene] = offers[scene]

    def admit_playbacks(self, offers: dict[int, Playback]) -> None:
        """Take the lightest first, so that as many scenes as possible can be played."""
        floor = self.room * (1 - _VIDEOS_SHARE)
        for scene, playback in sorted(offers.items(), key=lambda offer: len(offer[1].video)):
            cost = _PAIR_OVERHEAD + len(playback.video)
            if not playback.video or self.room - cost < floor:
                self.unplayed.add(scene)
            else:
                self.room -= cost
                self.playbacks[scene] = playback

    def cost(self, pictures: Pictures) -> int:
        fresh = {png for png in pictures.pngs if png and png not in self.numbers}
        return _PAIR_OVERHEAD + sum(map(len, fresh))

    def hang_round(self, offers: dict[int, Pictures], smallest: int) -> None:
        """Give each scene an equal share; what the light ones leave goes to the heavy ones."""
        allowance = self.room
        if sum(map(self.cost, offers.values())) > allowance:
            allowance = int(allowance * _CROPPED_ROUND_SHARE)
        floor = self.room - allowance
        waiting = sorted(offers, key=lambda scene: self.cost(offers[scene]))
        for position, scene in enumerate(waiting):
            spare = self.room - floor
            share = min(spare, max(spare // (len(waiting) - position), smallest))
            self._hang(scene, offers[scene], share, may_crop=share >= smallest)

    def _hang(self, scene: int, whole: Pictures, share: int, *, may_crop: bool) -> None:
        shown: Pictures | None = whole
        if self.cost(whole) > share or not whole.showable:
            shown = cropped(whole, share - _PAIR_OVERHEAD) if may_crop else None
        if shown is None:
            self.left_out[scene] = self.left_out.get(scene, 0) + 1
            return
        self.room -= self.cost(shown)
        crop = None if shown.size == whole.size else (*shown.origin, *shown.size)
        self.n_cropped += crop is not None
        before, after = (
            self.numbers.setdefault(png, len(self.numbers)) if png else None for png in shown.pngs
        )
        pair = PicturePair(
            shown.frame,
            (before, after),
            shown.origin,
            shown.window,
            list(shown.facts),
            shown.frame if shown.frame_before is None else shown.frame_before,
            shown.approximate,
            crop,
        )
        self.pairs.setdefault(scene, {}).setdefault(shown.kind, []).append(pair)


def gallery_of(scenes: dict[int, SceneView], room: int) -> Gallery:
    """Hang the worst picture of each scene to review, then each one's second; the others last."""
    gallery = Gallery(room)
    gallery.admit_sounds(
        {number: each.assets.sounds for number, each in scenes.items() if each.assets.sounds}
    )
    gallery.admit_playbacks(
        {number: each.assets.playback for number, each in scenes.items() if each.assets.playback}
    )
    for passing in (False, True):
        queues = {
            number: worst_first(scene.assets, scene.details.differences if scene.details else [])
            for number, scene in scenes.items()
            if scene.needs_review != passing
        }
        for rank in range(max(map(len, queues.values()), default=0)):
            offers = {number: queue[rank] for number, queue in queues.items() if queue[rank:]}
            first = rank == 0 and not passing
            gallery.hang_round(offers, 6 * _PAIR_OVERHEAD if first else _SMALLEST_EXTRA)
    return gallery
