"""The tour runs in a real kernel, and each result shows itself typeset."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

TOUR = Path(__file__).parents[1] / "examples" / "tour.ipynb"


@pytest.fixture(scope="module")
def outputs():
    notebook = NotebookClient(nbformat.read(TOUR, 4), timeout=120).execute()
    return {cell.id: cell.outputs for cell in notebook.cells if cell.cell_type == "code"}


def test_it_is_stored_without_outputs():
    notebook = nbformat.read(TOUR, 4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)


@pytest.mark.parametrize(
    ("cell", "kind", "shown"),
    [
        ("model", "latex", [r"\mathbf{X} \boldsymbol{\beta} + \boldsymbol{\varepsilon}", "x_{nk}"]),
        ("refute", "markdown", ["**Wrong**", r"\begin{bmatrix}"]),
        ("explain", "markdown", [r"&= \sigma^{2} \mathbf{M} &&", "is idempotent"]),
        ("prove", "markdown", ["**Proved**", "n - k - 1", "full column rank"]),
        ("derive", "markdown", ["# Estimating the error variance", r"\mathrm{E}(s^{2})"]),
        ("substitute", "latex", [r"\frac{2 \sigma^{2}}{5}", r"\frac{4 \sigma^{2}}{5}"]),
        ("fit", "markdown", [r"681.4 - 4.68\, \text{price}", r"s^{2} \approx 6.1333"]),
        ("check", "html", ["<math", "1 wrong", "2 proved", "dropped-covariance"]),
        ("chain", "markdown", [r"&= \sigma^{2} \mathbf{H} &&", "is symmetric"]),
        ("repair", "markdown", ["linear in each argument", r"&= \sigma^{2} \mathbf{M} &&"]),
    ],
)
def test_each_result_displays_itself(outputs, cell, kind, shown):
    (output,) = outputs[cell]
    assert [part for part in shown if part not in output.data[f"text/{kind}"]] == []
