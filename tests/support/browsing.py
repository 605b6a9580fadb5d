"""A command that serves a page, and Chromium to open it with."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

_OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def serving(*arguments, cwd):
    """Gives the page's address. Ctrl-C must then end the command quietly."""
    command = [sys.executable, "-m", "betahat", *map(str, arguments), "--no-browser"]
    env = {**os.environ, "XDG_STATE_HOME": str(cwd / "state")}
    with subprocess.Popen(
        command, cwd=cwd, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as server:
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

    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_OFFLINE)
