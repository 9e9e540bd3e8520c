"""Five kinds of sound to try the comparison on, each drawn from a random generator."""

import subprocess

import numpy as np

RATE = 48000
WORDS = """
    the a quick green river winter table seven bright paper under every morning music pocket travels
    shows builds finds counts slowly over beside nothing special chart figure twenty system picture
    yellow station quarter thousand sixty because perhaps tomorrow circle
""".split()  # noqa: SIM905
VOICES = "kal16", "awb", "rms", "slt"


def spoken(text, voice):
    source = f"flite=text='{text}':voice={voice}"
    command = ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", source, "-ar", str(RATE)]
    return np.frombuffer(subprocess.check_output([*command, "-f", "f32le", "-"]), np.float32)


def placed(mono, side):
    return mono[:, None] * [side, 1 - side]


def add(mix, start, piece):
    start = int(start * RATE)
    mix[start : start + len(piece)] += piece[: max(len(mix) - start, 0)]


def coloured(random, length, slope, channels=2):
    """Noise whose power falls as frequency to the `slope`: 0 is white, 1 pink and 2 brown."""
    hertz = np.maximum(np.fft.rfftfreq(length, 1 / RATE), 40)
    white = np.fft.rfft(random.normal(size=(channels, length)))
    shaped = np.fft.irfft(white * hertz ** (-slope / 2), length).T
    return shaped / shaped.std()


def note(random, pitch, seconds):
    t = np.arange(int(seconds * RATE)) / RATE
    harmonics, brightness = random.integers(1, 9), random.uniform(0.7, 2)
    wave = sum(np.sin(2 * np.pi * k * pitch * t) / k**brightness for k in range(1, harmonics + 1))
    attack, decay = random.choice([0.002, 0.01, 0.05]), random.uniform(1, 9)
    return wave * np.exp(-decay * t) * np.minimum(np.minimum(t / attack, (seconds - t) * 50), 1)


def speech(random, seconds):
    """Two voices, one to each side, sometimes over faint music."""
    mix, start, sides = np.zeros((int(seconds * RATE), 2)), random.uniform(0, 0.3), [0.7, 0.35]
    voices = random.choice(VOICES, 2)
    while start < seconds:
        said = spoken(" ".join(random.choice(WORDS, random.integers(3, 8))), voices[0])
        add(mix, start, placed(said / abs(said).max(), sides[0]))
        start, sides, voices = start + len(said) / RATE, sides[::-1], voices[::-1]
    return mix + music(random, seconds) * random.choice([0, 0, 0.03])


def music(random, seconds):
    """A melody, a bass and drums, on a steady beat."""
    mix, beat = np.zeros((int(seconds * RATE), 2)), random.uniform(0.16, 0.35)
    drums = random.random() < 0.7
    for count, start in enumerate(np.arange(0, seconds, beat)):
        pitch = 220 * 2 ** (random.integers(24) / 12)
        add(mix, start, placed(note(random, pitch, 3 * beat), random.uniform(0.1, 0.9)))
        if count % 4 == 0:
            add(
                mix,
                start,
                placed(note(random, 55 * 2 ** (random.integers(12) / 12), 4 * beat), 0.5),
            )
        if drums:
            snare = count % 4 == 2
            fading = np.exp(-np.arange(RATE // 5) / RATE * (25 if snare else 90))
            hit = coloured(random, len(fading), 0.5 if snare else -1, 1)[:, 0] * fading
            add(mix, start, placed(hit * (0.5 if snare else 0.15), 0.6))
    return mix


def cue(random):
    kind, length = random.integers(4), int(random.uniform(0.08, 0.35) * RATE)
    t, pitch = np.arange(length) / RATE, random.uniform(300, 2500)
    if kind == 0:
        return np.sin(2 * np.pi * pitch * t)  # a beep
    if kind == 1:
        return note(random, pitch, length / RATE) / 1.5  # a chime
    noise = coloured(random, length, random.uniform(0, 1.5), 1)[:, 0] / 3
    return noise * (np.hanning(length) if kind == 2 else np.exp(-t * 60))  # a whoosh, or a knock


def cues(random, seconds):
    """A few short effects in digital silence."""
    mix, start = np.zeros((int(seconds * RATE), 2)), random.uniform(0.1, 0.5)
    while start < seconds - 0.4:
        add(
            mix,
            start,
            placed(cue(random), random.choice([0.2, 0.3, 0.75])) * random.uniform(0.4, 1),
        )
        start += random.uniform(0.5, 1.3)
    return mix


def tones(random, seconds):
    """One to three sines that hold from near the start to near the end."""
    mix = np.zeros((int(seconds * RATE), 2))
    t = np.arange(int((seconds - 0.8) * RATE)) / RATE
    start = random.uniform(0.3, 0.4)
    for _ in range(random.integers(1, 4)):
        pitch = random.choice([110, 220, 440, 1000, random.uniform(80, 5000)])
        add(mix, start, placed(np.sin(2 * np.pi * pitch * t), random.uniform(0.65, 0.85)))
    return mix


def noise(random, seconds):
    """White, pink or brown noise, partly the same on both sides."""
    both = coloured(random, int(seconds * RATE), random.choice([0, 1, 2]), 3)
    return (both[:, :2] + both[:, 2:] * random.choice([0, 1])) * [1, 0.8]


KINDS = {each.__name__: each for each in (speech, music, cues, tones, noise)}


def made(kind, random, seconds):
    mix = KINDS[kind](random, seconds)
    return mix * random.uniform(0.15, 0.6) / abs(mix).max()
