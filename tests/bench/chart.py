"""Usage: chart.py BENCH_JSON > grid.svg. Draws the scatter grid's times against the peers'."""

import json
import math
import sys
from pathlib import Path

WIDTH, LEFT, RIGHT, TOP, STEP = 820, 120, 30, 96, 22
DECADES = range(-1, 4)  # of milliseconds

# The label, the suite, the name of the time within it, and the colour.
SERIES = [
    ("scatter_add", "scatter_add.float", "cuprim", "#0072b2"),
    ("scatter_add_exact", "exact.float", "cuprim", "#009e73"),
    ("CUB sort + reduce", "scatter_add.float", "CUB sort", "#777777"),
    ("atomicAdd", "scatter_add.float", "atomicAdd", "#d55e00"),
    ("PyTorch deterministic", "exact.float", "PyTorch deterministic", "#cc79a7"),
]


def x_of(seconds: float) -> float:
    decades = math.log10(1e3 * seconds) - DECADES[0]
    return LEFT + (WIDTH - LEFT - RIGHT) * decades / len(DECADES)


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{words}</text>'


def line(x1: float, y1: float, x2: float, y2: float) -> str:
    return f'<path d="M{x1:.0f} {y1:.0f}L{x2:.0f} {y2:.0f}" stroke="#e4e4e4"/>'


def mark(x: float, y: float, colour: str, ours: bool) -> str:
    fill = colour if ours else "none"
    return f'<circle cx="{x:.0f}" cy="{y:.0f}" r="4.5" fill="{fill}" stroke="{colour}" stroke-width="2"/>'


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    results = json.loads(Path(sys.argv[1]).read_text())
    names = [row["name"] for row in results["suites"]["scatter_add.float"]["rows"]]
    bottom = TOP + STEP * len(names)
    title = f"Adding 2^26 floats into bins on an {results['card']}; further left is faster"
    parts = ['<rect width="100%" height="100%" fill="white"/>', text(10, 24, title)]
    for decade in DECADES:
        x = x_of(10.0 ** (decade - 3))
        parts += [line(x, TOP - 12, x, bottom), text(x, TOP - 18, f"{10.0**decade:g} ms", "middle")]
    for i, name in enumerate(names):
        y = TOP + STEP * i
        parts += [line(LEFT, y, WIDTH - RIGHT, y), text(LEFT - 10, y + 4, name, "end")]

    legend_x = 16
    for label, suite, key, colour in SERIES:
        parts += [mark(legend_x, 46, colour, key == "cuprim"), text(legend_x + 10, 50, label)]
        legend_x += 40 + 7 * len(label)
        for i, row in enumerate(results["suites"][suite]["rows"]):
            parts.append(mark(x_of(row["seconds"][key]), TOP + STEP * i, colour, key == "cuprim"))

    style = 'font-family="sans-serif" font-size="13" fill="#222"'
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom}" {style}>')
    print(*parts, "</svg>", sep="\n")


if __name__ == "__main__":
    main()
