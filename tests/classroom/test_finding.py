"""Who is who in a folder."""

import zipfile
from pathlib import Path
from tempfile import mkdtemp

import pytest

from betahat import BetahatError, grade
from betahat.classroom.assignments.assignment import _loaded
from betahat.classroom.submissions.finding import find_submissions
from betahat.classroom.submissions.identities import Identity

AT, LATER = "attempt_2026-01-05-10-00-00", "attempt_2026-01-06-09-00-00"
METADATA = """\
---
submission_1:
  :submitters:
  - :name: 'Ann O''Doe'
    :sid: '007'
    :email: ann@example.org
  :created_at: 2026-01-05 10:00:00.000000000 Z
submission_2:
  :submitters:
  - :name: Bo
    :sid: 8
  - :name: Cy
    :sid:
"""
# Each student, with their files.
CLASSES = {
    "canvas": {
        "doeann 101": ["doeann_101_55501_hw.tex", "doeann_101_55502_2026_m.tex", "doeann_101_text.html"],
        "doeann 104": ["doeann_104_55507_hw.tex"],
        "van_roe 7": ["van_roe_LATE_7_55503_hw.md", "van_roe_LATE_7_55504_20231234_b.md"],
        "team_1 8": ["team_1_8_55505_hw.md"],
        "team_1 9": ["team_1_9_55506_hw.md"],
        "105": ["_105_55508_hw.md"],
        "by email": ["by email.tex"],
    },
    "canvas, one late": {"doe 1": ["doe_LATE_1_5_a.tex", "doe_LATE_1_6_b.tex"]},
    "canvas, anonymous": {
        "anon aB3xY": ["anon_aB3xY_501_a.tex", "anon_aB3xY_502_b.tex"],
        "anon ab3xy": ["LATE_anon_ab3xy_503_a.tex"],
    },
    "moodle": {
        "Student A 77": [
            "Student A_77_assignsubmission_file_/hw.tex",
            "Student A_77_assignsubmission_onlinetext/o.html",
        ],
        "Student A 78": ["Student A_78_assignsubmission_file_hw.tex", "Student A_78_assignsubmission_file_m.tex"],
        "Participant 9": ["Participant_9_assignsubmission_file/hw.tex"],
        "Group_1_12": ["Group_1_12/hw.tex"],
    },
    "blackboard": {
        "first_user": [f"HW 4_first_user_{AT}_hw.tex", f"HW 4_first_user_{LATER}_hw.tex"],
        "second_user": [f"HW 4_second_user_{AT}_hw.tex"],
    },
    "blackboard, numbers": {name: [f"STAT_301_{name}_{AT}_hw.tex"] for name in ("20231234", "20231235")},
    "blackboard, alone": {"HW_4_j_doe": [f"HW_4_j_doe_{AT}_hw.tex"]},
    "blackboard, two assignments": {name: [f"{name}_{AT}_hw.tex"] for name in ("HW 3_s01", "HW 4_s01")},
    "brightspace": {"Student A 12": ["12-34 - Student A - Jan 5, 2026 1000 AM - hw.tex"]},
    "gradescope": {name: [f"export/{name}/hw.tex"] for name in ("submission_1", "submission_2")},
    "wrapped": {"doe 1": ["all/doe_1_51_a.tex"], "roe 2": ["all/roe_2_52_a.tex"], "emailed": ["emailed.tex"]},
    "own attempts": {"ann": ["ann/submission_1/a.tex", "ann/submission_2/a.tex"], "bo": ["bo.zip"]},
    "suffixes": {"a": ["a.tex", "a.pdf"], "b.c": ["b.c.md"], "b.d": ["b.d"], "b.e": ["b.e"], "j.out": ["j.out/a.md"]},
    "like canvas": {name: [f"{name}.tex"] for name in ("stat_301_20231234_hw", "stat_301_20231235_hw")},
    "like canvas, dated": {name: [f"{name}.tex"] for name in ("hw_3_2026_a", "hw_3_2026_b", "ps_4_2026_c")},
    "alike": {"doe_1": ["doe_1_51_a.tex"], "doe 1": ["doe 1.tex"], "roe 2": ["roe_2_52_a.tex"]},
    "unprintable": {"a�": ["a\x01.tex"], "a� (2)": ["a\x02.tex"]},
}


@pytest.mark.parametrize("students", CLASSES.values(), ids=CLASSES)
def test_every_file_goes_to_its_own_student(folder, students):
    path = folder({name: "" for names in students.values() for name in names})
    found, ignored = find_submissions(path, None)
    assert {own.student: {file for _, file in own.files} for own in found} == {
        student: {str(path / name) for name in names} for student, names in students.items()
    }
    assert not ignored


def test_what_is_nobodys_is_listed_but_a_named_student_stays(folder):
    litter = [".DS_Store", "a.log", "index.html"]
    found, ignored = find_submissions(folder(dict.fromkeys([*litter, "Bo_7_assignsubmission_file_hw.log"], "")), None)
    assert ([(own.student, own.files) for own in found], ignored) == ([("Bo 7", ())], litter)


@pytest.mark.parametrize(
    ("metadata", "identities"),
    [
        (
            METADATA,
            {
                "Ann O'Doe 007": (Identity("gradescope", "007", "Ann O'Doe", "ann@example.org"),),
                "Bo 8, Cy": (Identity("gradescope", "8", "Bo"), Identity("gradescope", "", "Cy")),
            },
        ),
        ("[broken", {"submission_1": (), "submission_2": ()}),
    ],
)
def test_gradescope_names_its_submitters(folder, metadata, identities):
    path = folder({"x/submission_metadata.yml": metadata, "x/submission_1/a.md": "", "x/submission_2/a.md": ""})
    assert {own.student: own.identities for own in find_submissions(path, None)[0]} == identities


def test_a_blackboard_receipt_gives_the_username_and_a_typed_answer(folder):
    def receipt(name, typed):
        return f"Name: {name}\r\nAssignment: HW_4\r\n\r\nSubmission Field:\r\n{typed}\r\n\r\nComments:\r\nNone\r\n"

    files = {
        f"HW_4_j_doe_{AT}.txt": receipt("Jo Doe (j_doe)", "$HH = X(X'X)^{-1}X'X(X'X)^{-1}X' = H$"),
        f"HW_4_j_lee_{AT}.txt": receipt("Jo Lee (j_lee)", "There is no student submission text data."),
        f"HW_4_j_poe_{AT}.txt": receipt("Jo Poe (j_poe)", '<p>HH = H <img src="proof.png"></p>'),
        f"HW_4_j_roe_{AT}_hw.md": "$HH = H$",
    }
    book = grade(_loaded("format = 1\n[[problem]]\npoints = 4\nclaim = 'HH = H'", "one.toml"), folder(files), workers=1)
    assert {marks.student: marks.total for marks in book} == {"j_doe": 4, "j_lee": None, "j_poe": None, "j_roe": 0}
    assert book["j_doe"].to_json()["identities"] == [
        {"platform": "blackboard", "id": "j_doe", "name": "Jo Doe", "email": ""}
    ]


def zipped(path, names, wrapper=""):
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name in names:
            archive.writestr(wrapper + name, "$HH = H$")
    return path


def found_in(path, tmp_path):
    found, _ = find_submissions(path, Path(mkdtemp(dir=tmp_path)))
    return [(own.student, own.identities, [name for name, _ in own.files], own.digest()) for own in found]


@pytest.mark.parametrize("wrapper", ["", "Homework 4/"])
@pytest.mark.parametrize("case", CLASSES)
def test_a_zip_gives_what_its_folder_gives(tmp_path, folder, case, wrapper):
    names = [name for names in CLASSES[case].values() for name in names]
    packed = zipped(tmp_path / "downloads" / "submissions.zip", [*names, "__MACOSX/._x"], wrapper)
    assert found_in(packed, tmp_path) == found_in(folder(dict.fromkeys(names, "$HH = H$")), tmp_path)


@pytest.mark.parametrize("case", ["canvas", "moodle", "blackboard", "gradescope"])
def test_a_zip_of_the_class_is_not_one_student(tmp_path, case):
    packed = zipped(tmp_path / "in" / "download.zip", [name for names in CLASSES[case].values() for name in names])
    assert found_in(packed.parent, tmp_path) == found_in(packed, tmp_path)


def test_a_zip_of_the_class_beside_other_work_is_refused(tmp_path):
    packed = zipped(tmp_path / "in" / "download.zip", [name for names in CLASSES["canvas"].values() for name in names])
    (packed.parent / "late.md").write_text("")
    with pytest.raises(BetahatError, match="download.zip holds the work of several students"):
        found_in(packed.parent, tmp_path)


def test_no_member_leaves_the_scratch_folder(tmp_path):
    packed = zipped(tmp_path / "in" / "class.zip", ["../up.md", f"{tmp_path}/root.md", "bo.md"])
    assert len(found_in(packed, tmp_path)) == 3 and not list(tmp_path.glob("*.md"))


@pytest.mark.parametrize(
    ("names", "damage", "cause"),
    [
        (["ann.md", "./ann.md"], bytes, "two of its files have the same name"),
        (["ann.md", "bo.md"], lambda content: content[:60], "not a zip file"),
        (["ann.md", "bo.md"], lambda content: content.replace(b"HH", b"MM"), "Bad CRC"),
        ([f"{number}.md" for number in range(4)], bytes, "more than the limit"),
    ],
)
def test_a_zip_that_cannot_be_trusted_is_refused(tmp_path, monkeypatch, names, damage, cause):
    monkeypatch.setattr("betahat.classroom.submissions.downloads.MOST_MEMBERS", 3)
    packed = zipped(tmp_path / "in" / "class.zip", names)
    packed.write_bytes(damage(packed.read_bytes()))
    with pytest.raises(BetahatError, match=f"cannot unpack .*class.zip: .*{cause}"):
        found_in(packed, tmp_path)


def test_a_download_is_marked_as_it_is(tmp_path):
    packed = zipped(tmp_path / "submissions.zip", ["doeann_101_55501_hw.md", "leebo_103_55503_hw.md"])
    book = grade(_loaded("format = 1\n[[problem]]\npoints = 4\nclaim = 'HH = H'", "one.toml"), packed, tmp_path / "out")
    assert [marks.total for marks in book] == [0, 0]
    assert "doeann,101" in (tmp_path / "out" / "upload.csv").read_text()
