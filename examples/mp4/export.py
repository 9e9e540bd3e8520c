"""Write videos/intro.mp4. This stands for any editor or service that gives you only an MP4."""

from pathlib import Path

import av
import numpy as np

FPS, SECONDS, SAMPLE_RATE = 24, 1.5, 48000
BADGE_LEFT = 200
VOLUME = 0.4

Path("videos").mkdir(exist_ok=True)
with av.open("videos/intro.mp4", "w") as file:
    pictures = file.add_stream("libx264", FPS, {"crf": "18"}, width=480, height=270)
    sound = file.add_stream("aac", SAMPLE_RATE, layout="mono")
    for index in range(round(FPS * SECONDS)):
        pixels = np.full((270, 480, 3), (27, 33, 64), np.uint8)
        pixels[20:80, BADGE_LEFT : BADGE_LEFT + 80] = (255, 194, 51)
        pixels[130:220, 40 + 8 * index : 130 + 8 * index] = (238, 64, 53)
        file.mux(pictures.encode(av.VideoFrame.from_ndarray(pixels)))
    t = np.arange(round(SAMPLE_RATE * SECONDS)) / SAMPLE_RATE
    wave = VOLUME * np.sin(2 * np.pi * (440 + 220 * t) * t) * np.exp(-2 * t)
    chime = av.AudioFrame.from_ndarray(wave[None].astype(np.float32), "fltp", "mono")
    chime.sample_rate, chime.pts = SAMPLE_RATE, 0
    file.mux([*sound.encode(chime), *sound.encode(), *pictures.encode()])
