from pathlib import Path

import pytest

from betahat.classroom.assignments.assignment import load_assignment

EXAMPLE = Path(__file__).parents[2] / "examples" / "assignment"


@pytest.fixture(scope="session")
def example():
    return EXAMPLE


@pytest.fixture(scope="session")
def homework():
    return load_assignment(EXAMPLE / "homework.toml")


@pytest.fixture
def folder(tmp_path):
    """Makes a folder of submissions from names and contents."""

    def make(files):
        for name, content in files.items():
            (path := tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "in"

    return make
