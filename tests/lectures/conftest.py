import pytest

import betahat as bh

TABLE = {"x": [1, 2, 3, 4, 5], "y": [4, 7, 11, 15, 18]}  # The slope is 3.6.


@pytest.fixture
def render(tmp_path, monkeypatch):
    """Fill a template, given as text or bytes, in a scratch folder."""
    monkeypatch.chdir(tmp_path)

    def run(text, kind="tex", output=None, check=False, **options):
        (tmp_path / f"t.{kind}.j2").write_bytes(text.encode() if isinstance(text, str) else text)
        lecture = bh.Lecture(**{"data": TABLE, "formula": "y ~ x", **options})
        return lecture.render(f"t.{kind}.j2", output, check=check)

    return run


@pytest.fixture
def refusal(render):
    """The one line with which a template is refused."""

    def run(*args, **options):
        with pytest.raises(bh.BetahatError) as error:
            render(*args, **options)
        assert "\n" not in str(error.value)
        return str(error.value)

    return run
