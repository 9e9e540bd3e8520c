"""The programs that framegate is timed beside. Run as a script, this is one of them."""

import subprocess
import sys
import venv
from pathlib import Path
from types import SimpleNamespace

AN, ODIFF = "an==0.1.308", "odiff-bin@4"
SELF = [sys.executable, __file__]


def an_command(work: Path) -> list[object]:
    """`an` gets an environment of its own. It needs ffmpeg on PATH."""
    python = work / "an" / "bin" / "python"
    if not (work / "an" / "ready").exists():
        venv.create(work / "an", with_pip=True, clear=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", AN], check=True)
        (work / "an" / "ready").touch()
    return [python, __file__, "an"]


def odiff_command(work: Path) -> list[object]:
    """The native program itself, so that no start of Node.js is counted against it."""
    folder = work / "odiff"
    if not (folder / "node_modules").exists():
        subprocess.run(["npm", "install", "--silent", "--prefix", folder, ODIFF], check=True)
    programs = (folder / "node_modules" / "odiff-bin" / "bin").glob("odiff*")
    return [*SELF, "odiff", max(programs, key=lambda path: path.stat().st_size)]


def an(frames: str, video: str, palette: str) -> None:
    """`an.bench` measures only what it rendered, so the clip poses as one of its renders."""
    from an.bench import png, run

    files = sorted(Path(frames).iterdir())
    size = tuple(png.read_png_dimensions(files[0]))
    shots = [
        SimpleNamespace(
            shot_id="only", frames_dir=Path(frames), frame_count=len(files), frame_sizes=[size]
        )
    ]
    run._merged_palette = lambda _: {"palette": [int(each[1:], 16) for each in palette.split(",")]}
    render = {"name": "benchmark", "fps": 24, "resolution": size, "mp4": Path(video)}
    run._scene_metrics(SimpleNamespace(shots=shots, frame_segments=shots, **render))


def odiff(program: str, first: str, second: str) -> None:
    """One process for each pair, as many at once as there are cores, with no tolerance."""
    import os
    from concurrent.futures import ThreadPoolExecutor

    def compare(name: str) -> int:
        command = [program, Path(first, name), Path(second, name), "--threshold=0"]
        return subprocess.run(command, capture_output=True).returncode

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        statuses = set(pool.map(compare, sorted(path.name for path in Path(first).iterdir())))
    assert statuses <= {0, 22}, statuses


def libvmaf(frames: str, video: str) -> None:
    """One VMAF score for the same PNGs and MP4, on all cores."""
    import contextlib
    import os

    import av

    with av.open(video) as delivered:
        stream, graph = delivered.streams.video[0], av.filter.Graph()
        scoring = graph.add("libvmaf", n_threads=str(os.cpu_count()))
        inputs = [graph.add_buffer(template=stream) for _ in range(2)]
        for index, source in enumerate(inputs):
            source.link_to(scoring, 0, index)
        scoring.link_to(graph.add("buffersink"))
        graph.configure()
        references = _as_planes(frames, stream.codec_context.pix_fmt)
        for picture, reference in zip(delivered.decode(stream), references, strict=True):
            reference.pts, reference.time_base = picture.pts, picture.time_base
            inputs[0].push(picture)
            inputs[1].push(reference)
            with contextlib.suppress(av.BlockingIOError):
                graph.pull()


def x264(frames: str) -> None:
    """Print the seconds that framegate's encode settings take, with the planes already at hand."""
    import time

    planes, started = list(_as_planes(frames)), time.perf_counter()
    _encode(planes)
    print(time.perf_counter() - started)


def x264_streaming(video: str) -> None:
    """The same encode with no frame kept, to show the memory of x264 itself."""
    import av

    with av.open(video) as source:
        _encode(source.decode(video=0))


def _encode(frames) -> None:
    from fractions import Fraction

    import av

    codec = av.CodecContext.create("libx264", "w")
    codec.pix_fmt, codec.thread_count, codec.time_base = "yuv420p", 1, Fraction(1, 24)
    codec.options = {"crf": "23", "preset": "medium", "x264-params": "cpu-independent=1"}
    for index, frame in enumerate(frames):
        if index == 0:
            codec.width, codec.height = frame.width, frame.height
        frame.pts, frame.time_base = index, codec.time_base
        frame.pict_type = av.video.frame.PictureType.NONE
        codec.encode(frame)
    codec.encode(None)


def _as_planes(frames: str, pix_fmt: str = "yuv420p"):
    import av

    with av.open(f"{frames}/frame_%06d.png") as stills:
        for frame in stills.decode(video=0):
            yield frame.reformat(format=pix_fmt, dst_colorspace="ITU709", dst_color_range="MPEG")


if __name__ == "__main__":
    {peer.__name__: peer for peer in (an, odiff, libvmaf, x264, x264_streaming)}[sys.argv[1]](
        *sys.argv[2:]
    )
