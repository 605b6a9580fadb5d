"""`betahat grade --review` in Chromium."""

import base64
import csv
import zipfile

import pytest
from browsing import serving
from playwright.sync_api import expect

import betahat as bh

SHEET = """format = 1
[[problem]]
points = 4
claim = "(I - H)(I - H) = I - H"
milestones = [{ statement = "HH = H", points = 1 }, { statement = "(I - H)(I - H) = I - 2H + HH", points = 1.5 }]
[[problem]]
points = 2
by_hand = true
"""
WORDS = "# Problem 1\nIt is a projection, and to project twice is to project once. <kbd>a</kbd>\n# Problem 2\nYes."
WORKED = "# Problem 1\n$(I - H)(I - H) = I - 2H + HH = I - 2H + X(X'X)^{-1}X'X(X'X)^{-1}X' = I - 2H + H = I - H$"
PIXEL = base64.b64decode("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==")
FILES = {"a.md": WORDS, "b.pdf": "%PDF-1.4", "b.gif": PIXEL, "c.md": WORDS, "d.md": WORKED}


@pytest.fixture
def page(visit, tmp_path):
    (tmp_path / "sheet.toml").write_text(SHEET)
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        for name, content in FILES.items():
            archive.writestr(name, content)
    with serving("grade", "sheet.toml", "class.zip", "-o", "out", "--review", cwd=tmp_path) as address:
        at(page := visit(address), "a")
        yield page


def at(page, student):
    expect(page.locator("#student")).to_have_text(student)
    expect(page.locator("#mark")).to_be_focused()


def enter(page, mark, next_student):
    page.keyboard.type(mark)
    page.keyboard.press("Enter")
    at(page, next_student)


def table(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def entered(tmp_path):
    return {(row["student"], row["problem"]): row["mark"] for row in table(tmp_path / "out/review.csv") if row["mark"]}


def test_a_class_is_marked_by_keyboard_and_the_next_run_agrees(page, tmp_path):
    assert page.locator("#typeset kbd").count() == 0
    page.fill("#comment", "=Show that $HH = H$ <b>first</b>.")
    expect(page.locator("#preview math")).to_be_visible()
    page.focus("#mark")
    enter(page, "1,5", "c")  # Like answers stand together.
    assert entered(tmp_path) == {("a", "1"): "1.5"}
    page.keyboard.press("Alt+1")
    enter(page, "", "b")
    enter(page, "4", "a")
    expect(page.locator("#heading")).to_contain_text("Problem 2")
    for mark, student in [("2", "c"), ("1", "b"), ("0", "d"), ("0.5", "d")]:
        enter(page, mark, student)
    expect(page.locator("#waiting")).to_contain_text("All are marked")
    assert [row["total"] for row in table(tmp_path / "out/gradebook.csv")] == ["3.5", "4", "2.5", "4.5"]
    feedback = (tmp_path / "out/feedback/c.html").read_text()
    assert "=Show that <math" in feedback and "&lt;b&gt;first" in feedback
    before = {path: path.read_bytes() for path in (tmp_path / "out").rglob("*.*")}
    bh.grade(tmp_path / "sheet.toml", tmp_path / "class.zip", tmp_path / "out", workers=1)
    assert before == {path: path.read_bytes() for path in (tmp_path / "out").rglob("*.*")}


def test_a_pdf_and_a_picture_stand_beside_the_mark_box(page):
    page.locator("#groups button", has_text="b").click()
    at(page, "b")
    expect(page.locator("#attachments img")).to_have_js_property("naturalWidth", 1)
    frame = page.locator("#attachments iframe")
    assert page.request.get(frame.evaluate("frame => frame.src")).headers["content-type"] == "application/pdf"
    assert frame.bounding_box()["x"] + frame.bounding_box()["width"] < page.locator("#mark").bounding_box()["x"]


def test_milestones_add_up_and_identical_answers_are_marked_at_once(page, tmp_path):
    for box in page.locator("#milestones input").all():
        box.check()
    page.get_by_role("button", name="Save for all 2 identical answers").click()
    at(page, "b")
    assert entered(tmp_path) == {("a", "1"): "2.5", ("c", "1"): "2.5"}
    page.keyboard.press("Alt+ArrowUp")
    at(page, "c")
    page.get_by_role("button", name="Withdraw my mark").click()
    expect(page.locator("#waiting")).to_have_text("6 left to mark")
    assert entered(tmp_path) == {("a", "1"): "2.5"}


def test_an_edit_is_saved_on_leaving_or_the_screen_stays(page, tmp_path):
    page.keyboard.type("5")
    page.keyboard.press("Alt+ArrowDown")
    expect(page.locator("#refusal")).to_contain_text("from 0 to 4")
    at(page, "a")
    page.fill("#mark", "3")
    with open(tmp_path / "out/review.csv", "a") as file:
        file.write("d,1,,,,2,typed meanwhile,\n")
    page.keyboard.press("Alt+ArrowDown")
    at(page, "c")
    assert entered(tmp_path) == {("a", "1"): "3", ("d", "1"): "2"}


def test_looking_at_an_answer_changes_no_mark(page, tmp_path):
    page.check("#everyone")
    page.locator("#groups button", has_text="d").click()
    at(page, "d")
    page.locator("#typeset .step.proved").first.click()
    expect(page.locator("#step")).to_contain_text("Read as")
    page.focus("#mark")
    enter(page, "", "a")
    assert entered(tmp_path) == {}
