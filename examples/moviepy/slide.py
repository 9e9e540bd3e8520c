"""Write frames/*.png, mix.wav and slide.mp4 into the folder given."""

import argparse
from pathlib import Path

import numpy as np
from moviepy import AudioClip, ColorClip, CompositeVideoClip, ImageClip, ImageSequenceClip

FPS, DURATION, VOLUME = 24, 1, 0.4  # a whole number of frames, so that both writers count alike

parser = argparse.ArgumentParser()
parser.add_argument("out", type=Path)
parser.add_argument("--resample", default="bicubic", help="how a turned card is filtered")
options = parser.parse_args()


def card(colour, x, angle):
    face = np.full((150, 110, 3), (253, 243, 221), np.uint8)
    face[8:-8, 8:-8] = colour
    clip = ImageClip(face, duration=DURATION).with_mask()
    turning = clip.rotated(lambda t: angle + 25 * t, resample=options.resample, expand=True)
    return turning.with_position(lambda t: (x + 48 * t, "center"))


def chime(t):
    wave = VOLUME * np.sin(2 * np.pi * (440 + 220 * t) * t) * np.exp(-3 * t)
    return np.array([wave, wave * 0.8]).T


film = CompositeVideoClip(
    [
        ColorClip((480, 270), (27, 33, 64), duration=DURATION),
        card((238, 64, 53), 20, 5),
        card((255, 194, 51), 165, -12),
        card((15, 168, 150), 265, -32),
    ]
)
(options.out / "frames").mkdir()
frames = film.write_images_sequence(str(options.out / "frames" / "%04d.png"), fps=FPS, logger=None)
sound = AudioClip(chime, duration=DURATION, fps=44100)
sound.write_audiofile(options.out / "mix.wav", logger=None)
# The video is encoded from those frames, so nothing is drawn twice.
video = ImageSequenceClip(frames, fps=FPS).with_duration(DURATION).with_audio(sound)
video.write_videofile(
    options.out / "slide.mp4", audio_codec="aac", temp_audiofile_path=options.out, logger=None
)
