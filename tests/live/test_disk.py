import pytest

from betahat.errors import BetahatError
from betahat.live.disk import Disk, Version


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_file_keeps_its_form(tmp_path, encoding, ending):
    (path := tmp_path / "a.tex").write_bytes(f"The naïve résumé{ending}$x$".encode(encoding))
    text, stamp = (disk := Disk(path)).read()
    assert text == "The naïve résumé\n$x$"
    assert disk.write(Version(text + "\né", stamp)) == disk.read().stamp
    assert path.read_bytes() == f"The naïve résumé{ending}$x${ending}é".encode(encoding)


def test_a_letter_that_the_encoding_lacks_is_not_lost(tmp_path):
    (path := tmp_path / "a.tex").write_bytes("A résumé".encode("cp1252"))
    (disk := Disk(path)).write(Version("A résumé of β", disk.read().stamp))
    assert path.read_text("utf-8") == "A résumé of β"


def test_nothing_is_written_over_unseen(tmp_path):
    disk = Disk(path := tmp_path / "new.md")
    assert disk.read() == ("", "")
    path.write_text("theirs")
    with pytest.raises(BetahatError, match="has changed on disk"):
        disk.write(Version("ours", ""))
    assert path.read_text() == "theirs"


@pytest.mark.parametrize("name", ["a.docx", "a.ipynb", "a.typ", "missing/a.tex", "."])
def test_what_the_page_cannot_edit_is_refused(tmp_path, name):
    with pytest.raises(BetahatError, match="the page edits|is no file"):
        Disk(tmp_path / name)
