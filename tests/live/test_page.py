"""`betahat serve` in Chromium."""

import re
from pathlib import Path

import pytest
from browsing import serving
from playwright.sync_api import expect

ASSIGNMENT = Path(__file__).parents[2] / "examples" / "assignment" / "homework.toml"
RIGHT, WRONG = "Let $H$ be the hat matrix. Then $HX = X$.\n", "Let $H$ be the hat matrix. Then $HX = 2X$.\n"


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "hw.md").write_text(RIGHT)
    return path


@pytest.fixture
def page(visit, file):
    with serving("serve", file, cwd=file.parent) as address:
        shows(page := visit(address), "correct")
        yield page


def shows(page, verdict):
    expect(page.locator("body:not(.stale) #verdict .status")).to_contain_text(re.compile(rf"\b{verdict}"))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def holds(page, text):
    expect(page.locator("#source")).to_have_value(text)


def kept(page):
    press(page, "Open…")
    return page.locator("#drafts")


def test_a_slip_is_marked_and_its_repair_waits_to_be_asked_for(page):
    page.fill("#source", WRONG)
    shows(page, "wrong")
    expect(page.locator("#typeset .step.wrong")).to_contain_text("✗")
    expect(page.locator("#step")).to_contain_text("the left side is")
    assert "should be" not in page.content()
    page.get_by_text("Show the repair").click()
    expect(page.locator("#step")).to_contain_text("should be")


def test_a_fix_is_written_into_the_source_and_can_be_undone(page):
    page.fill("#source", text := "😀\n\n<!-- betahat: A : n \\times n -->\n\n$$A' + A = 2A$$\n")
    shows(page, "wrong")
    press(page, "Assume A' = A")
    shows(page, "correct")
    holds(page, text.replace("$$A'", "<!-- betahat: assume A' = A -->\n$$A'"))
    page.keyboard.press("Control+z")
    holds(page, text)


def test_a_row_of_the_table_is_changed(page):
    page.fill("#source", "In a regression, $H' = H$.\n")
    shows(page, "correct")
    press(page, "Change H")
    page.get_by_label("Declaration for H").fill("H : what")
    page.keyboard.press("Enter")
    expect(page.locator("#notice-declaration")).to_contain_text("what")
    page.get_by_label("Declaration for H").fill("let H = 2I")
    page.keyboard.press("Enter")
    holds(page, re.compile("<!-- betahat: let H = 2I -->"))
    expect(page.locator("#table")).to_contain_text("declared")


def test_the_keyboard_is_enough_on_a_narrow_dark_screen(page, file):
    page.set_viewport_size({"width": 340, "height": 700})
    page.emulate_media(color_scheme="dark")
    page.fill("#source", text := f"{RIGHT}\n$HH = 2H$\n\n$HX = 3X {'+ 0X ' * 40}$\n")
    shows(page, "wrong")
    for key, line in [("F8", 3), ("F8", 5), ("Shift+F8", 3), ("Tab", 3), ("ArrowRight", 5)]:
        page.keyboard.press(key)
        expect(page.locator("#step h2")).to_contain_text(f"line {line}")
    page.keyboard.press("Control+s")
    expect(page.locator("#saved")).to_be_empty()
    assert file.read_text() == text and page.evaluate("document.documentElement.scrollWidth") <= 340


def test_text_stays_text(page):
    page.fill("#source", '# <img src=x>\n<script>f()</script>\n\n$a = \\text{<img src=x onerror="f()">}$')
    shows(page, "incomplete")
    assert page.locator("main :is(img, script)").count() == 0


def test_typed_text_outlives_a_reload_and_a_stopped_server(visit, file):
    with serving("serve", file, cwd=file.parent) as address:
        shows(page := visit(address), "correct")
        page.fill("#source", WRONG)
        page.reload()
        holds(page, WRONG)
    expect(page.locator("#notice-server")).to_contain_text("betahat has stopped")
    page.fill("#source", WRONG + "More.")
    with page.expect_download() as download:
        press(page, "Download the text")
    assert download.value.path().read_text() == WRONG + "More."
    page.close()
    with serving("serve", file, cwd=file.parent) as address:
        holds(visit(address), WRONG + "More.")
    assert file.read_text() == RIGHT


def test_a_change_on_disk_is_followed(page, file):
    file.write_text(WRONG)
    shows(page, "wrong")
    holds(page, WRONG)


@pytest.mark.parametrize(
    ("choice", "shown", "aside"), [("Keep my text", "Mine", "Theirs"), ("Load the file", "Theirs", "Mine")]
)
def test_a_clash_loses_neither_version(page, file, choice, shown, aside):
    page.fill("#source", "Mine")
    file.write_text("Theirs")
    press(page, "Save")
    expect(page.locator("#notice-disk")).to_be_visible()
    assert file.read_text() == "Theirs"
    press(page, choice)
    holds(page, shown)
    press(page, "Save")
    expect(page.locator("#saved")).to_be_empty()
    expect(kept(page)).to_contain_text(aside)
    assert file.read_text() == shown


def test_two_tabs_keep_one_text(page, visit):
    shows(other := visit(page.url), "correct")
    other.fill("#source", WRONG)
    holds(page, WRONG)
    shows(page, "wrong")
    shows(other, "wrong")


def test_opening_another_text_keeps_the_first_and_spares_the_file(page, file):
    page.fill("#source", WRONG)
    kept(page)
    press(page, "The slope is unbiased")
    shows(page, "correct")
    page.fill("#source", "An edited example")
    page.set_input_files(
        "#chooser", {"name": "other.txt", "mimeType": "text/plain", "buffer": b"\xef\xbb\xbfH H = H\r\n"}
    )
    holds(page, "H H = H\n")
    with page.expect_download() as download:
        press(page, "Save")
    assert download.value.suggested_filename == "other.txt" and file.read_text() == RIGHT
    expect(kept(page)).to_contain_text("An edited example")
    press(page, "Back to hw.md")
    holds(page, WRONG)


def test_a_long_check_gives_way_to_the_next_edit(page):
    with page.expect_request("**/check"):
        page.set_input_files(
            "#chooser", {"name": "long.md", "mimeType": "text/plain", "buffer": b"$HH = 2H$\n\n" * 20_000}
        )
    page.fill("#source", WRONG)
    expect(page.locator("#verdict")).to_contain_text("1 wrong")
    page.set_input_files("#chooser", {"name": "huge.md", "mimeType": "text/plain", "buffer": b"x" * 10_000_001})
    expect(page.locator("#notice-file")).to_contain_text("larger than the limit")
    holds(page, WRONG)


def test_an_assignment_shows_the_marks_so_far(visit, tmp_path):
    with serving("serve", "--assignment", ASSIGNMENT, cwd=tmp_path) as address:
        page = visit(address)
        holds(page, re.compile("## Problem 2a"))
        expect(page.locator("#total")).to_contain_text("0 of 20")
        page.fill("#source", "## Problem 2a\n$HH = X(X'X)^{-1}X'X(X'X)^{-1}X' = X(X'X)^{-1}X' = H$")
        expect(page.locator(".problem", has_text="idempotent")).to_contain_text("4 of 4")
