"""`betahat site`, on a plain web server and in Chromium."""

import os
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from playwright.sync_api import expect

import betahat as bh
from betahat.cli.main import main

CLASS = Path(__file__).parents[1] / "classroom" / "class"
SOLVED = r"""
# A private remark
[[problem]]
id = "7"
points = 2
find = 'tr(I - H)'
answer = 'n - p + 4711 - 4711'
milestones = [{ statement = 'tr(H) = p + 4711 - 4711', points = 1 }]
"""


class Host(SimpleHTTPRequestHandler):
    """It knows no type for WebAssembly, and notes each request."""

    extensions_map = {".wasm": "application/octet-stream"}

    def log_request(self, *_):
        self.server.requests.append(self.requestline)


@pytest.mark.skipif(not os.environ.get("CI"), reason="downloads Pyodide; set CI=true to run it")
def test_a_site_marks_in_the_browser_and_holds_no_answer(visit, tmp_path):
    (tmp_path / "table.csv").write_bytes((CLASS / "table.csv").read_bytes())
    (sheet := tmp_path / "sheet.toml").write_text((CLASS / "sheet.toml").read_text() + SOLVED)
    assert main(["site", "-o", str(tmp_path / "www/course"), "--assignment", str(sheet)]) == 0
    copy = zipfile.ZipFile(tmp_path / "www/course/runtime/betahat.zip").read("course/assignment.toml").decode()
    for text in (copy, (tmp_path / "www/course/start.json").read_text()):
        assert "4711 " not in text and "private" not in text and str(tmp_path) not in text
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Host, directory=tmp_path / "www")) as server:
        server.requests = []
        Thread(target=server.serve_forever, daemon=True).start()
        page = visit(f"http://127.0.0.1:{server.server_port}/course/")
        expect(page.locator("#loading progress")).to_be_visible()
        expect(page.locator("#total")).to_contain_text("0 of 24")
        server.requests.clear()
        page.set_input_files("#chooser", work := CLASS / "submissions" / "overleaf.tex")
        expect(page.locator("#total")).to_contain_text(bh.mark(sheet, work).result)
        assert server.requests == []
        page.fill("#source", "Typed in the browser")
        page.reload()
        expect(page.locator("#source")).to_have_value("Typed in the browser")
        page.close()
        server.shutdown()


@pytest.mark.parametrize(
    ("output", "archive", "cause"),
    [
        (".", "index.html", "holds other files"),
        ("new", "index.html", "is not the core of Pyodide"),
        ("new", "no", "cannot read"),
    ],
)
def test_a_refusal_changes_nothing(tmp_path, monkeypatch, capsys, output, archive, cause):
    monkeypatch.chdir(tmp_path)
    Path("index.html").write_text("Mine")
    assert main(["site", "-o", output, "--pyodide", archive]) == 2 and cause in capsys.readouterr().err
    assert os.listdir() == ["index.html"] and Path("index.html").read_text() == "Mine"
