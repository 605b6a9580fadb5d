"""Seeded inputs: tables, homework and a class of submissions. Files go in the folder that is given."""

import json
from itertools import cycle, islice
from pathlib import Path
from random import Random

ROOT = Path(__file__).resolve().parents[1]
STEPS = 30


def numbers(rows: int, columns: int) -> list[list[float]]:
    random = Random(f"{rows} {columns}")
    return [[round(random.gauss(0, 10), 3) for _ in range(columns)] for _ in range(rows)]


def table(folder: Path, rows: int, k: int = 10, places: int | None = 3, gaps: float = 0, suffix: str = "csv") -> str:
    """Columns y, x1 to xk, weights w, and g with 50 levels. `gaps` is the share of the predictors that are NA."""
    import numpy as np
    import pandas

    path = folder / f"{rows}-{k}-{places}-{gaps}.{suffix}"
    if not path.exists():
        random = np.random.default_rng(rows)
        X = pandas.DataFrame(random.normal(0, 10, (rows, k)), columns=[f"x{j}" for j in range(1, k + 1)])
        frame = X.mask(random.random(X.shape) < gaps).assign(
            y=3 + X.sum(axis=1) + random.normal(0, 25, rows),
            w=random.uniform(0.5, 2, rows),
            g=random.choice([f"g{level}" for level in range(50)], rows),
        )
        frame = frame if places is None else frame.round(places)
        getattr(frame, "to_csv" if suffix == "csv" else "to_excel")(path, index=False, na_rep="NA")
    return str(path)


def homework(folder: Path) -> list[Path]:
    """The documents on which the checker's accuracy is tested."""
    paths = [folder / f"case-{number}{case['suffix']}" for number, case in enumerate(_cases())]
    for path, case in zip(paths, _cases(), strict=True):
        path.write_text(case["text"], encoding="utf-8")
    return paths


def _cases() -> list[dict]:
    lines = (ROOT / "tests" / "checker" / "derivations.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def paper(folder: Path, steps: int) -> Path:
    """Correct LaTeX solutions, each under its own heading, until there are about so many relation signs."""
    plain = (case for case in _cases() if case["suffix"] == ".tex" and not case["first_wrong_line"])
    texts = [case["text"] for case in plain if "\\documentclass" not in case["text"]]
    parts, count = [], 0
    for number, text in enumerate(islice(cycle(texts), steps), 1):
        if count < steps:
            parts.append(f"\\section*{{Problem {number}}}\n{text}")
            count += text.count("=") - text.count("i=1")
    path = folder / f"paper-{steps}.tex"
    path.write_text("\n".join(parts), encoding="utf-8")
    return path


def problem(number: int, factor: int) -> str:
    """Three steps. Problems with different factors share none, so the prover's caches do not flatter the result."""
    return (
        f"\\section*{{Problem {number}}}\nLet $H$ be the hat matrix of a regression.\n"
        f"\\[ (I - H)({factor}I - H) = {factor}I - {factor + 1}H + HH = {factor}I - {factor}H = {factor}(I - H) \\]\n"
    )


def problems(count: int) -> str:
    return "".join(problem(number, number + 1) for number in range(1, count + 1))


def submissions(folder: Path, count: int) -> Path:
    """For the example assignment. No two share their steps, so the prover's caches do not flatter the result."""
    (folder := folder / f"class-{count}").mkdir(exist_ok=True)
    for number in range(count):
        (folder / f"student-{number:04}.tex").write_text(_submission(Random(number)))
    return folder


def _submission(random: Random) -> str:
    """Every chain takes a detour through numbers of its own. One submission in four has a slip."""
    a, b, c, d = random.sample(range(2, 10**4), 4)
    W, S, slip = "(X'X)^{-1}", r"\sum_{i=1}^n", random.random() < 0.25
    P, n = f"X{W}X'", "" if slip else "n"
    chains = {
        "1": [
            rf"{S} (x_i - \bar x)^2",
            rf"{S} ((x_i - {a}) - (\bar x - {a}))^2",
            rf"{S} ((x_i - {a})^2 - 2(x_i - {a})(\bar x - {a}) + (\bar x - {a})^2)",
            rf"{S} (x_i - {a})^2 - 2(\bar x - {a}) {S} (x_i - {a}) + {n}(\bar x - {a})^2",
            rf"{S} (x_i - {a})^2 - 2n(\bar x - {a})^2 + {n}(\bar x - {a})^2",
            rf"{S} (x_i^2 - {2 * a} x_i + {a * a}) - (2n - {n or 1})(\bar x - {a})^2",
            rf"{S} x_i^2 - {2 * a} {S} x_i + {a * a} n - (2n - {n or 1})(\bar x - {a})^2",
            rf"{S} x_i^2 - {2 * a} n\bar x + {a * a} n - (2n - {n or 1})(\bar x^2 - {2 * a}\bar x + {a * a})",
            rf"{S} x_i^2 - n\bar x^2" + rf" - (n - 1)(\bar x - {a})^2" * slip,
        ],
        "2a": [
            "HH",
            rf"\frac{{1}}{{{b}}} ({b} H + H) H - \frac{{1}}{{{b}}} HH",
            rf"\frac{{1}}{{{b}}} ({b} {P} + {P}) {P} - \frac{{1}}{{{b}}} {P}{P}",
            rf"\frac{{{b + 1}}}{{{b}}} {P}{P} - \frac{{1}}{{{b}}} {P}{P}",
            rf"\frac{{{b + 1}}}{{{b}}} {P}{P} - \frac{{1}}{{{b}}} {P}",
            rf"\frac{{{b + 1}}}{{{b}}} {P} - \frac{{1}}{{{b}}} {P}",
            rf"\frac{{1}}{{{b}}} ({b + 1} H - {P})",
            "H",
        ],
        "2b": [
            "(I - H)(I - H)",
            f"({c + 1} I - H)(I - H) - {c}(I - H)",
            f"{c + 1}(I - H) - H(I - H) - {c}(I - H)",
            f"{c + 1} I - {c + 1} H - H + HH - {c}(I - H)",
            f"{c + 1} I - {c + 2} H + H - {c}(I - H)",
            f"{c + 1}(I - H) - {c}(I - H)",
            f"({c + 1} - {c}) I - {c + 1} H + {c} H",
            "I - H",
        ],
        "3": [
            r"\operatorname{Var}(\hat\beta)",
            rf"\operatorname{{Var}}(\hat\beta + {d}\beta)",
            rf"\operatorname{{Var}}({W}X'y + {d}\beta)",
            rf"\operatorname{{Var}}({W}X'(X\beta + \epsilon) + {d}\beta)",
            rf"\operatorname{{Var}}({d + 1}\beta + {W}X'\epsilon)",
            rf"\frac{{1}}{{{d * d}}} \operatorname{{Var}}({d} {W}X'\epsilon)",
            rf"\frac{{1}}{{{d * d}}} {W}X' \operatorname{{Var}}({d}\epsilon) X{W}",
            rf"\frac{{1}}{{{d}}} {W}X' ({d}\sigma^2 X + X) {W} - \frac{{1}}{{{d}}} {W}X'X{W}",
            rf"\sigma^2 {W}",
        ],
    }
    assert sum(len(lines) - 1 for lines in chains.values()) == STEPS
    rows = {id: lines[0] + " &= " + " \\\\\n&= ".join(lines[1:]) for id, lines in chains.items()}
    return "".join(
        f"\\section*{{Problem {id}}}\n\\begin{{align*}}\n{own}\n\\end{{align*}}\n" for id, own in rows.items()
    )
