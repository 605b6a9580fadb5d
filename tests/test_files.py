import pytest

import betahat as bh
from betahat import files
from betahat.errors import BetahatError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_every_usual_encoding_gives_the_same_text(encoding):
    text = "name,Größe (m²)\nZoë,0.125\n"
    assert files.decode(text.encode(encoding), "file") == text


@pytest.mark.parametrize("text", ["name,rate\nZoë,0.125\nBob,−1.5\n", "≤≤√′⊤é男β̂Σ²", "β̂′√Σ"])
def test_valid_utf8_is_never_taken_for_anything_else(text):
    assert files.decode(text.encode(), "file") == text


def test_a_file_past_the_limit_is_refused(tmp_path):
    (tmp_path / "big").write_bytes(b"x" * 11)
    with pytest.raises(BetahatError, match="larger than the limit"):
        files.read_text(tmp_path / "big", 10)


def test_a_failed_write_leaves_the_file_whole(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    (tmp_path / "notes.tex").write_text("old")
    monkeypatch.setattr(files.os, "replace", full)
    with pytest.raises(BetahatError, match="No space left"):
        files.write_file(tmp_path / "notes.tex", "new")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("notes.tex", "old")]


@pytest.mark.parametrize(
    "use",
    [
        lambda path: files.read_text(path, 10),
        lambda path: files.write_file(path, ""),
        lambda path: bh.render(bh.LinearModel(), templates=path),
    ],
)
@pytest.mark.parametrize(("path", "cause"), [("a\0b", "NUL"), ("no\nwhere/a", "No such file")])
def test_an_odd_path_is_refused_in_one_line(use, path, cause):
    with pytest.raises(BetahatError, match=cause) as error:
        use(path)
    assert str(error.value).isprintable()


@pytest.mark.parametrize("name", ["model.md", "model.html"])
def test_a_name_that_the_terminal_garbled_is_still_written(name, tmp_path):
    bh.write(bh.expand(bh.LinearModel(names=["Gr\udcf6sse"])), tmp_path / name)
    assert "Gr?sse" in (tmp_path / name).read_text(encoding="utf-8")
