"""An SVG scene in which something moves in every frame."""

import math


def draw(t: float) -> str:
    planets = "".join(
        f'<circle cx="960" cy="540" r="{60 * n}" fill="none" stroke="#ffffff40"/>'
        f'<circle cx="{960 + 60 * n * math.cos(5 * t / n)}" r="{10 + 2 * n}"'
        f' cy="{540 + 60 * n * math.sin(5 * t / n)}" fill="hsl({40 * n}, 70%, 60%)"/>'
        for n in range(1, 9)
    )
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="1920" height="1080">'
        f'<rect width="1920" height="1080" fill="#141a2e"/>{planets}'
        '<text x="80" y="140" font-size="80" font-family="sans-serif" fill="white">'
        f"Day {t * 40:.0f}</text></svg>"
    )
