"""The guard, on a server that the test starts."""

import json
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from browsing import serving

from betahat.cli.main import main


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("served") / "work").mkdir()
    (folder / "hw.tex").write_text("$HH = H$")
    for path in (folder / "beside.tex", folder.parent / "above.tex"):
        path.write_text("Confidential words.")
    with serving("serve", "hw.tex", cwd=folder) as address:
        yield urlsplit(address)


def send(server, path, body=None, **headers):
    connection = HTTPConnection(server.netloc)
    headers = {"Host": server.netloc, "Origin": f"http://{server.netloc}"} | headers
    content = body if isinstance(body, str | None) else json.dumps(body)
    address = path if path.startswith("/") else server.path + path
    connection.request("POST" if body else "GET", address, content, {name: own for name, own in headers.items() if own})
    with connection.getresponse() as response:
        return response.status, response.read().decode()


SAVE = {"text": "", "stamp": ""}


@pytest.mark.parametrize(
    ("path", "body", "headers", "status"),
    [
        ("file", None, {}, 200),
        ("file", None, {"Origin": None}, 200),
        ("/file", None, {}, 403),
        ("/guess/file", None, {}, 403),
        ("file", None, {"Host": "rebound.example"}, 403),
        ("file", None, {"Origin": "http://other.example"}, 403),
        ("file", SAVE, {"Origin": "http://127.0.0.1:1"}, 403),
        ("file", SAVE, {"Origin": "null"}, 403),
        ("file", SAVE, {"Origin": None}, 403),
        ("file", SAVE, {}, 400),
        ("file", SAVE, {"Content-Length": str(10**9)}, 413),
        ("check", "[", {}, 400),
        ("check", {"text": 1}, {}, 400),
        ("static/../page.py", None, {}, 404),
    ],
)
def test_only_its_own_page_is_answered(server, path, body, headers, status):
    assert server.hostname == "127.0.0.1" and send(server, path, body, **headers)[0] == status


@pytest.mark.parametrize(
    "request_",
    [
        {"text": r"\input{../above}", "name": "hw.tex", "file": True},
        {"text": r"\input{beside}", "name": "hw.tex", "file": False},
        {"text": r"\input{above}", "name": "../above.tex", "file": True, "options": {"macros": ["../above.tex"]}},
    ],
)
def test_no_request_reaches_another_file(server, request_):
    status, text = send(server, "check", request_)
    assert status == 200 and "Confidential" not in text and json.loads(text)["verdict"] == "incomplete"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--port", "70000"], "a port is"),
        (["--notation", "none"], "notation"),
        (["--assignment", "no.toml"], "no.toml"),
    ],
)
def test_a_bad_option_is_said_at_once(capsys, arguments, cause):
    assert main(["serve", "--no-browser", *arguments]) == 2 and cause in capsys.readouterr().err
