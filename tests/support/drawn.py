"""Fits that are hard to draw."""

from random import Random

from betahat import pictures

PICTURES = [getattr(pictures, name) for name in pictures.__all__ if name not in ("NoPicture", "suitable")]


def table(n):
    random = Random(1)
    x = [round(random.uniform(1, 20), 2) for _ in range(n)]
    z = [round(value / 3 + random.gauss(0, 2), 2) for value in x]
    return {
        "x": x,
        "z": z,
        "w": [random.randint(1, 5) for _ in x],
        "g": ["abc"[row % 3] for row in range(n)],
        "h": [random.choice(["low", "high"]) for _ in x],
        "d": [random.randint(0, 1) for _ in x],
        "many": [f"Level number {row % 12}" for row in range(n)],
        "more": [f"L{row % 25}" for row in range(n)],
        "y": [round(12 + a * (1 + row % 3 / 2) + z[row] + random.gauss(0, 3), 2) for row, a in enumerate(x)],
    }


TABLE = table(40)
ODD = "收入 $x_1$ & <b>%#\\"
_LONG = "A name that goes on " * 8 + "and ends"

HARD = {
    "line": (TABLE, "y ~ x"),
    "several": (TABLE, "y ~ x + z"),
    "curve": (TABLE, "log(y) ~ poly(x, 3)"),
    "origin": (TABLE, "y ~ x - 1", "1/x"),
    "mean": (TABLE, "y ~ 1"),
    "dummy": (TABLE, "y ~ d"),
    "two factors": (TABLE, "y ~ g * h"),
    "two numbers": (TABLE, "y ~ x * z"),
    "many levels": (TABLE, "y ~ many"),
    "too many levels": (TABLE, "y ~ more"),
    "tiny": ({"x": [10**15 + row for row in range(5)], "y": [f"{y}e-200" for y in (1, 3, 2, 5, 4)]}, "y ~ x"),
    "huge": ({"x": [f"{x}e350" for x in (1, 2, 3, 4)], "y": [-1e9, -3e9, -2e9, -6e9]}, "y ~ x"),
    "perfect": ({"x": [1, 2, 4], "y": [2, 4, 8]}, "y ~ x"),
    "constant": ({"x": [1, 2, 3], "y": [0, 0, 0]}, "y ~ x"),
    "one row": ({"y": [2]}, "y ~ 1"),
    "pole": ({"x": [-2, -1, 1, 2.1, 3.1], "y": [2, 1, 4, 3, 3]}, "y ~ I(1/x)"),
    "names": (
        {ODD: TABLE["x"], _LONG: TABLE["y"], "g": [level * 30 + "}" for level in TABLE["g"]]},
        f"`{_LONG}` ~ `{ODD}` * g",
    ),
}
