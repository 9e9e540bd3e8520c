"""A scrolling chart in SVG, with gradients, translucent fills and text."""

from math import sin

WIDTH, HEIGHT = 320, 180
SHIFT = 0


def _series(t, k, colour):
    points = " ".join(
        f"{x},{110 + 45 * k + 28 * sin(x / 47 + 2 * t + k) + 9 * sin(x / 11 + 5 * t * k):.2f}"
        for x in range(40, 601, 4)
    )
    return (
        f'<polygon points="40,320 {points} 600,320" fill="{colour}" opacity="0.25"/>'
        f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>'
    )


def draw(t):
    series = "".join(_series(t, *each) for each in enumerate(("#5ad1e6", "#f5b14c", "#c58af9")))
    ticks = "".join(f'<text x="{40 + 70 * n}" y="342">{1990 + 4 * n}</text>' for n in range(8))
    return f"""<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}"
        viewBox="0 0 640 360" font-family="sans-serif" font-size="12" fill="#dde">
      <linearGradient id="sky" x2="1" y2="1">
        <stop stop-color="#101828"/><stop offset="1" stop-color="#2b3a55"/>
      </linearGradient>
      <rect width="640" height="360" fill="url(#sky)"/>{series}{ticks}
      <text x="{40 + 10 * SHIFT}" y="44" font-size="26">Grain prices</text>
    </svg>"""
