"""A command that serves a page, and Chromium to open it with."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

OWN = ("http://127.0.0.1:", "blob:", "chrome")  # The last is the PDF viewer.
PATIENCE = 180_000
_OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def serving(*arguments, cwd):
    """Gives the page's address. Ctrl-C must then end the command quietly."""
    command = [sys.executable, "-m", "betahat", *map(str, arguments), "--no-browser"]
    with subprocess.Popen(command, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next((line.split()[1] for line in server.stdout if line.startswith("Open ")), None)
            assert address, server.stderr.read()
            yield address
        finally:
            server.send_signal(signal.SIGINT)
            errors = server.communicate(timeout=60)[1]
    assert server.returncode == 0 and "Traceback" not in errors, errors


@contextmanager
def chromium():
    if not shutil.which("chromium") and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_OFFLINE)


@contextmanager
def visiting(browser):
    """Gives a function that opens an address. Its pages share one storage. None may raise, or reach elsewhere."""
    faults = []

    def visit(address):
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(OWN) or faults.append(request.url))
        page.goto(address)
        return page

    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(PATIENCE)
        yield visit
    assert not faults, faults
