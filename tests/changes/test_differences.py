"""Naming what differs between two clips, on small drawn scenes."""

import hashlib
from fractions import Fraction
from functools import cache, partial

import msgspec
import numpy as np
import pytest
from naming_cases import clip_of as clip_of_art
from naming_cases import coded_copy, judge, make_case, named
from PIL import Image, ImageDraw, ImageFont
from support import write_frames

import framegate
from framegate.changes import tracks
from framegate.changes.differences import MOST_CHANGES, differences
from framegate.changes.timing import MOST_TIME_EDITS
from framegate.media.clip import Clip
from framegate.media.stills import decode_image
from framegate.pixels.canonical import blanked
from framegate.pixels.frame import Frame

SIZE, NAVY, RED, TEAL = (240, 136), "#101828", "#e2583e", "#3ebea0"


@cache
def picture(disc=(30, 100), box=(20, 40, 60, 66), text="4 x 4 = 16", fill=RED, more=None, bg=NAVY):
    """Drawn at four times the size, for anti-aliasing. `more` is a further box and its colour."""
    image = Image.new("RGB", (4 * SIZE[0], 4 * SIZE[1]), bg)
    pen = ImageDraw.Draw(image)
    for corners, colour in filter(None, [box and (box, fill), more]):
        left, top, right, bottom = (4 * each for each in corners)
        pen.rectangle((left, top, right - 1, bottom - 1), colour)
    if disc:
        pen.circle((4 * disc[0], 4 * disc[1]), 40, TEAL)
    pen.text((40, 24), text, "white", ImageFont.load_default(64))
    return np.array(image.reduce(4))


def slide(times=range(16), **look):
    """The disc rests until time 3, and crosses the picture until time 12."""
    return [picture((30 + 19 * min(max(t - 3, 0), 9), 100), **look) for t in times]


def clip(frames, loads=None):
    def load(index):
        if loads is not None:
            loads.append(index)
        return frames[index]

    each = [Frame("frame", partial(load, index)) for index in range(len(frames))]
    return Clip(partial(iter, each), rereads=True, size=frames[0].shape[1::-1])


def digests(frames, ignore=()):
    return [hashlib.sha1(blanked(each, ignore).data).hexdigest() for each in frames]


def compare(old, new, before=None, **more):
    both = digests(old, more.get("ignore", ())), digests(new, more.get("ignore", ()))
    found = differences(before or clip(old), clip(new), rate=Fraction(10), digests=both, **more)
    msgspec.json.encode(found)  # numpy's scalars would be refused
    return found


def told(old, new, **more):
    return [(each.kind, each.by) for each in compare(old, new, **more)]


def test_a_box_fits_the_changed_pixels_exactly():
    marked = [frame.copy() for frame in slide()]
    marked[2][7:20, 201:230] = 255, 0, 255
    assert [each.box for each in compare(slide(), marked)] == [(201, 7, 29, 13)]


def test_equal_digests_load_no_frame():
    loads = []
    assert compare(slide(), slide(), clip(slide(), loads)) == loads == []


@pytest.mark.parametrize(
    ("look", "kind", "by"),
    [
        ({"box": (21, 40, 61, 66)}, "moved", (1, 0)),
        ({"box": (150, 45, 190, 71)}, "moved", (130, 5)),
        ({"box": (22.5, 40, 62.5, 66)}, "moved", (2.5, 0)),
        ({"box": (10, 33.5, 70, 72.5)}, "resized", pytest.approx(1.5, abs=0.03)),
        ({"box": (20, 40, 80, 66)}, "resized", 1.5),
        ({"box": None}, "vanished", None),
        ({"more": ((200, 20, 206, 26), "yellow")}, "appeared", None),
        ({"text": "4 x 4 = 61"}, "redrawn", None),
        ({"text": "4 x 4 = 18"}, "redrawn", None),
    ],
)
def test_one_change_is_one_entry(look, kind, by):
    [found] = compare(slide(), slide(**look))
    assert (found.kind, found.by, found.frames) == (kind, by, (0, 15))
    assert kind in found.text


def test_a_sentence_gives_the_thing_its_place_the_distance_and_the_time():
    old = [picture((60, 80), None)] * 20
    [found] = compare(old, old[:2] + [picture((72, 80), None)] * 12 + old[14:])
    assert found.text == "the teal disc at (60, 80) moved 12 px right, from 0.2 s to 1.4 s"


def test_a_slight_tint_gives_both_colours():
    [found] = compare(slide(), slide(fill="#e26046"))
    assert (found.kind, found.old_colour, found.new_colour) == ("recoloured", RED, "#e26046")


def test_a_typo_that_pushes_the_line_along_is_no_move():
    old, new = (picture(text=f"{word} long line of words follows") for word in ("A", "Ax"))
    assert "redrawn" in [each.kind for each in compare([old], [new])]


def test_a_moving_thing_one_pixel_off_has_moved_and_is_not_retimed():
    new = [picture((31 + 19 * min(max(t - 3, 0), 9), 100)) for t in range(16)]
    assert told(slide(), new) == [("moved", (1, 0))]


def test_a_picture_that_is_shifted_as_a_whole_has_moved():
    texture = np.random.default_rng(1).integers(0, 255, (40, 70, 3), np.uint8)
    wide = np.array(Image.fromarray(texture).resize((280, 160), Image.BICUBIC))
    old, new = wide[10:146, 20:260].copy(), wide[13:149, 14:254].copy()
    assert told([old], [new]) == [("moved", (6, -3))]


def test_a_longer_wait_does_not_bury_a_later_digit():
    old = slide() + slide([15] * 10, text="4 x 4 = 16, so")
    new = slide([0] * 40) + slide() + slide([15] * 10, text="4 x 4 = 61, so")
    digit, wait = compare(old, new)
    assert (digit.kind, digit.frames, digit.worst_frame_before) == ("redrawn", (56, 65), 16)
    assert (wait.kind, wait.by) == ("retimed", 40)


def test_two_waits_are_found_under_a_change_in_every_frame():
    times = [0] * 7 + list(range(16)) + [15] * 9 + list(range(15, -1, -1))
    old = slide([*range(16), *range(15, -1, -1)])
    found = told(old, slide(times, fill="blue"))
    assert found == [("recoloured", None), ("retimed", 7), ("retimed", 9)]


def test_a_delay_in_a_clip_of_fixed_length_does_not_bury_a_digit():
    assert told(slide(), slide(range(-2, 14), text="4 x 4 = 19")) == [
        ("redrawn", None),
        ("retimed", 2),
    ]


def test_another_easing_is_retimed_by_its_greatest_offset():
    eased = [3 + 9 * min(max((t - 3) / 9, 0), 1) ** 2 for t in range(16)]
    assert told(slide(), slide(eased)) == [("retimed", 2)]


def test_a_slower_animation_is_one_entry():
    slower = [0, 1, 2, *np.linspace(3, 12, 15).tolist(), 13, 14, 15]
    assert told(slide(), slide(slower)) == [("retimed", 5)]


def test_one_region_can_be_retimed_while_another_keeps_time():
    def frames(delay):
        return [slide([t], text="Title" * (t >= 5 + delay))[0] for t in range(16)]

    [found] = compare(frames(0), frames(4))
    assert (found.kind, found.by, found.frames) == ("retimed", 4, (5, 8))
    assert found.box[3] < 40


@pytest.mark.parametrize("hidden", [range(7, 8), range(9, 13)])
def test_a_moving_thing_that_blinks_has_vanished_and_is_not_late(hidden):
    new = [picture(None) if t in hidden else frame for t, frame in enumerate(slide())]
    assert told(slide(), new) == [("vanished", None)]


def test_a_line_that_is_drawn_later_is_retimed_and_has_not_vanished():
    def frames(delay):
        ends = (20 + 20 * min(max(t - 2 - delay, 0), 8) for t in range(16))
        return [slide([t], box=(10, 50, end, 54))[0] for t, end in enumerate(ends)]

    assert told(frames(0), frames(2)) == [("retimed", 2)]


def test_what_never_comes_has_vanished_and_is_not_late():
    without, shown = picture(box=None), picture()
    assert told([without] * 8 + [shown] * 8, [without] * 16) == [("vanished", None)]
    growing = [picture(box=(10, 50, 10 + 20 * n, 54)) for n in range(1, 9)]
    assert told([without] * 8 + growing, [without] * 16) == [("vanished", None)]


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        (range(15, -1, -1), ("reordered", None)),
        ([*range(6), 7, 6, *range(8, 15)], ("reordered", None)),
        (range(10), ("retimed", -6)),
        (range(20), ("retimed", 4)),
        ([*range(6), *range(8, 16)], ("retimed", -2)),
        ([*range(6), 5, *range(7, 16)], ("retimed", 1)),
    ],
)
def test_edits_of_the_same_frames(times, expected):
    assert told(slide(), slide(times))[0] == expected


def test_a_block_in_five_frames_outranks_a_faint_change_everywhere():
    new = [each + 4 * (each < 250).astype(np.uint8) for each in slide()]
    for frame in new[10:15]:
        frame[20:24, 200:204] = 255, 0, 255
    block, faint = compare(slide(), new)
    assert (block.kind, block.frames, block.worst_frame) == ("appeared", (10, 14), 10)
    assert (faint.frames, faint.box) == ((0, 15), (0, 0, *SIZE))


def test_another_background_does_not_bury_a_digit():
    found = compare(slide(), slide(bg="#301828", text="4 x 4 = 19"))
    assert {each.kind for each in found} == {"recoloured", "redrawn"}


def test_a_tinted_panel_does_not_bury_a_speck_in_one_frame():
    old = [picture(None, (10, 40, 130, 110))] * 12
    new = [picture(None, (10, 40, 130, 110), fill="#e26046")] * 12
    new[0] = picture(None, (10, 40, 130, 110), fill="#e26046", more=((60, 60, 62, 62), "blue"))
    speck, panel = compare(old, new)
    assert (speck.frames, panel.kind, panel.frames) == ((0, 0), "recoloured", (0, 11))


def test_a_thing_found_again_amid_other_changes_has_not_vanished():
    new = picture((200, 100), more=((150, 60, 188, 130), "white"))
    assert "vanished" not in [each.kind for each in compare([picture()], [new])]


def test_many_edits_in_time_are_bounded():
    pictures = [np.full((8, 8, 3), n, np.uint8) for n in range(240)]
    found = told(pictures, [each for n, each in enumerate(pictures) if n % 12 != 6])
    assert found == [("retimed", -1)] * (MOST_TIME_EDITS - 1) + [("retimed", -11)]


def test_grain_and_other_antialiasing_are_noise():
    grain = np.random.default_rng(2).integers(-3, 4, picture().shape)
    assert told([picture()], [(picture() + grain).clip(0, 255).astype(np.uint8)]) == [
        ("noise", None)
    ]
    old = picture(box=(20.5, 40.5, 60.5, 66.5))
    partial_cover = (old != np.roll(old, 1, 1)) & (old != np.roll(old, -1, 1))
    assert told([old], [(old + 4 * grain * partial_cover).clip(0, 255).astype(np.uint8)]) == [
        ("noise", None)
    ]


def test_a_change_below_eight_bits_is_still_reported():
    deep = picture().astype(np.uint16) * 257
    assert told([deep], [deep ^ 1]) == [("noise", None)]


def test_a_shape_is_found_in_alpha_alone():
    old, new = np.zeros((2, 60, 80, 4), np.uint8)
    old[10:30, 10:30, 3] = new[10:30, 15:35, 3] = 255
    assert told([old], [new]) == [("moved", (5, 0))]


def test_an_ignored_region_is_not_named():
    new = slide(text="12:59", box=None)
    assert told(slide(), new, ignore=[(0, 0, 240, 30)]) == [("vanished", None)]


def test_pictures_of_another_size_are_one_entry():
    assert told(slide(), [each[::2, ::2].copy() for each in slide()]) == [("resized", 0.5)]


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (3, 2), (70, 5)])
def test_random_clips_of_any_shape_always_get_an_answer(shape):
    random = np.random.default_rng(3)
    pictures = list(random.integers(0, 256, (5, *shape, 3), np.uint8))
    for _ in range(12):
        old, new = (
            [pictures[n] for n in random.integers(0, 5, random.integers(1, 9))] for _ in "ab"
        )
        found = compare(old, new)
        assert bool(found) == (digests(old) != digests(new))
        for each in found:
            assert 0 <= each.frames[0] <= each.frames[1] < len(new)
            assert each.worst_frame < len(new)
            assert each.worst_frame_before < len(old)


def test_entries_and_work_are_bounded_on_scattered_specks(monkeypatch):
    namings, name_regions = [], tracks.name_regions
    monkeypatch.setattr(tracks, "name_regions", lambda f: namings.append(1) or name_regions(f))
    random, new = np.random.default_rng(4), [picture().copy() for _ in range(80)]
    for frame in new:
        for y, x in random.integers(0, (130, 230), (3, 2)):
            frame[y : y + 3, x : x + 3] = random.integers(100, 255, 3)
    found = compare([picture()] * 80, new)
    assert (len(found), "more areas" in found[-1].text) == (MOST_CHANGES, True)
    assert len(namings) < 50


def test_a_loop_that_starts_later_is_not_first_named_frame_by_frame(monkeypatch):
    namings, name_regions = [], tracks.name_regions
    monkeypatch.setattr(tracks, "name_regions", lambda f: namings.append(1) or name_regions(f))
    lap = [picture(disc=(30 + 15 * n, 100)) for n in range(12)]
    found = compare((lap * 3)[:-2], (lap * 3)[1:-1])
    assert {each.kind for each in found} <= {"retimed", "reordered"}
    assert not namings


def test_a_long_clip_loads_only_the_frames_around_a_change():
    loads, tiny = [], [np.full((8, 8, 3), 40 * n, np.uint8) for n in range(3)]
    old, new = [str(n) for n in range(100_000)], [str(n) for n in range(100_000)]
    new[50_000:50_000] = ["49999"] * 30
    clips = clip([tiny[0]] * len(old), loads), clip([tiny[0]] * len(new), loads)
    [found] = differences(*clips, rate=Fraction(24), digests=(old, new))
    assert (found.kind, found.by, found.frames[0]) == ("retimed", 30, 50_000)
    assert len(loads) < 10


def test_a_lossy_copy_names_the_change_and_not_its_coding(tmp_path):
    copy = coded_copy(clip(slide()), tmp_path / "old.mp4", 28)
    moved = slide(box=(32, 40, 72, 66))
    assert told(slide(), moved, before=copy, approximate=True) == [("moved", (12, 0))]


def test_what_a_lossy_copy_cannot_show_is_one_redrawn_entry(tmp_path):
    copy = coded_copy(clip(slide()), tmp_path / "old.mp4", 28)
    new = slide()[:6] + slide(range(6, 9), fill="#e3583e") + slide()[9:]
    [found] = compare(slide(), new, copy, approximate=True)
    assert (found.kind, found.frames, "lossy copy" in found.text) == ("redrawn", (6, 8), True)


def test_diff_shows_the_worst_frame_beside_its_own_old_frame(tmp_path):
    new = slide([0] * 3) + slide()
    new[11] = slide([8], more=((200, 20, 220, 40), "magenta"))[0]
    folders = write_frames(tmp_path / "old", slide()), write_frames(tmp_path / "new", new)
    result = framegate.diff(*folders, pictures=True)
    assert [each.kind for each in result.differences] == ["appeared", "retimed"]
    assert result.problems[0].detail.startswith("a magenta rectangle appeared at (210, 30)")
    [shown] = [each for each in result.pictures if each.index == 11]
    assert np.array_equal(decode_image(shown.before, "old"), slide()[8])
    assert shown.change.bbox == (200, 20, 20, 20)


def test_a_typo_in_fading_text_is_not_taken_for_part_of_a_delay():
    case = make_case(400, 249)
    found = named(*(clip_of_art(art, case.zoom) for art in (case.old, case.new)))
    assert [each.kind for each in found] == ["redrawn", "retimed"]


@pytest.mark.parametrize(("seed", "number"), [(1, 0), (1, 2), (1, 13), (1, 172), (300, 40)])
def test_generated_changes_are_named(seed, number):
    """The last two have a moving thing that is nudged, and one that blinks as it comes to rest."""
    case = make_case(seed, number)
    found = named(*(clip_of_art(art, case.zoom) for art in (case.old, case.new)))
    assert judge(case, found) == (["right"] * len(case.planted), [])
    assert set(judge(case, [])[0]) == {"missed"}
