import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from framegate.sources.bands import BandReader, BandWriter

FORMS = [((700, 400, 3), "u1"), ((700, 400, 3), "u2"), ((700, 400, 4), "u1"), ((3, 5, 3), "u1")]
DOTS = st.tuples(st.sampled_from(FORMS), st.integers(0, 699), st.integers(0, 2))


@given(st.lists(DOTS, min_size=1, max_size=5))
def test_every_frame_arrives_as_it_was_drawn(dots):
    writer, reader, drawn, frames = BandWriter(), BandReader(), [], []
    for (shape, kind), row, value in dots:
        drawn.append(pixels := np.zeros(shape, kind))
        pixels[row % len(pixels), -1, -1] = value
        frames.append(reader.frame_of("frame", writer.bands_of(pixels)))
    for pixels, frame in zip(drawn, frames, strict=True):
        np.testing.assert_array_equal(frame.load(), pixels, strict=True)


def test_only_the_band_that_changed_is_sent():
    writer, pixels = BandWriter(), np.zeros((700, 400, 3), np.uint8)
    assert all(writer.bands_of(pixels.copy()))
    pixels[-1, -1, -1] = 1
    assert list(map(bool, writer.bands_of(pixels))) == [False, False, False, True]
