"""Write frames/*.png and waves.mp4 into the folder given."""

import sys
from pathlib import Path

import imageio_ffmpeg
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.animation import FFMpegFileWriter

FPS = 24
out = Path(sys.argv[1])
(out / "frames").mkdir()

plt.switch_backend("agg")
plt.rcParams["animation.ffmpeg_path"] = imageio_ffmpeg.get_ffmpeg_exe()
figure, axes = plt.subplots(figsize=(4.8, 2.7), dpi=100)
axes.set(xlim=(0, 10), ylim=(-1.2, 1.2), facecolor="#fdf3dd")
x = np.linspace(0, 10, 400)
lines = [axes.plot(x, 0 * x, color=colour, linewidth=4)[0] for colour in ("#ee4035", "#0fa896")]

# This writer saves each frame as a PNG and encodes those, so nothing is drawn twice.
writer = FFMpegFileWriter(fps=FPS)
with writer.saving(figure, out / "waves.mp4", dpi=100, frame_prefix=str(out / "frames" / "frame")):
    for index in range(FPS):
        for harmonic, line in enumerate(lines, start=1):
            line.set_ydata(np.sin(harmonic * x - 2 * np.pi * index / FPS) / harmonic)
        writer.grab_frame()
