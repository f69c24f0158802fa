"""Downloads from Canvas and Moodle, rosters, deadlines and filled sheets. Names are generated."""

import zipfile
from datetime import UTC, datetime

import pytest

from autograde.course.dates import read_date
from autograde.course.handout import zipped
from autograde.course.platforms.importing import import_submissions
from autograde.course.platforms.roster import import_roster
from autograde.errors import UserError
from autograde.grading.gradebook import Gradebook
from autograde.grading.layout import open_course
from tests.support import (
    FULL,
    LAB,
    SECOND_LAB,
    as_bytes,
    autograde,
    exported,
    gradebook,
    graded,
    hand_in,
    mark,
    refusal,
    run,
    snapshot,
    work,
)

RIGHT, SECOND = as_bytes(work()), as_bytes(work(SECOND_LAB))
WRONG = as_bytes(work(mae_loss="def mae_loss(X, y, w):\n    return 1.0"))
ROSTER = """id,first name,last name,email
s1,Zoé,Un,s1@example.org
s2,Student,Two,s2@example.org
s3,Student,Three,s3@example.org
s4,Student,Four,s4@example.org
"""
CANVAS_SHEET = (
    "\ufeffStudent,ID,SIS User ID,SIS Login ID,Section,"
    "Quiz (7),Lab 1: Linear regression (8),Final\r\n"
    "    Points Possible,,,,,5.00,42.00,(read only)\r\n"
    '"Un, Zoé",101,001,s1,A,4.00,{},"80"\r\n'
    '"Two, Student",102,002,s2,A,=1+1,{},\r\n'
    '"Three, Student",103,003,s3,A,,,\r\n'
    '"Four, Student",104,004,s4,A,,EX,\r\n'
)
MOODLE_SHEET = """\
Identifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed",\
"Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 11","Zoé Un",s1@example.org,Submitted,{},20.00,Yes,"Monday, 1 March 2027, 11:30 PM",-,
"Participant 12","Student Two",s2@example.org,Submitted,{},20.00,Yes,"Wednesday, 3 March 2027, 9:00 AM",-,"a
b"
"Participant 13","Student Three",s3@example.org,"No submission",,20.00,Yes,-,-,
"""  # noqa: E501
GERMAN_SHEET = """\
Bewertungen;;;
ID;Vollständiger Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;Änderbar;Zuletzt geändert (Abgabe)

Teilnehmer/in11;Zoé Un;s1@example.org;Abgegeben;{};20,00;Ja;Montag, 1. März 2027, 23:30
Teilnehmer/in12;Student Two;s2@example.org;Abgegeben;{};20,00;Ja;Mittwoch, 3. März 2027, 09:00
"""


def write(path, content):
    path.write_bytes(zipped(content) if isinstance(content, dict) else as_bytes(content))
    return path


def take(course, files, lab=LAB, sheet=None):
    download = write(course.parent / "download.zip", files)
    sheet = sheet and write(course.parent / "sheet.csv", sheet)
    return import_submissions(open_course(course), lab, download, sheet)


def submitted(course, lab=LAB):
    folders = course.glob(f"submitted/*/{lab}")
    return {f.parent.name: sorted(p.name for p in f.iterdir()) for f in folders}


def test_from_a_roster_to_filled_canvas_and_moodle_sheets(course, tmp_path):
    autograde(course, "roster", write(tmp_path / "roster.csv", ROSTER))
    for lab in (LAB, SECOND_LAB):
        autograde(
            course, "deadline", lab, "2027-03-01 23:59", "--zone=Europe/Zurich", "--penalty=10"
        )
    files = {
        "unzoé_101_900_lab.ipynb": WRONG,
        "unzoé_101_905_lab-1.ipynb": RIGHT,
        "twostudent_LATE_102_901_my_lab_2.ipynb": RIGHT,
        "threestudent_103_902_lab.ipynb": as_bytes(work(written=True)),
        "notes.txt": b"x",
    }
    said = autograde(course, "collect", LAB, "--from", write(tmp_path / "canvas.zip", files)).stdout
    assert "notes.txt" in said and (course / "unmatched" / LAB / "notes.txt").exists()
    assert "Not submitted (1):\n  s4" in autograde(course, "status", LAB).stdout
    assert [row["score"] for row in graded(course).values()] == [FULL, 15.3, FULL, None]
    with gradebook(course) as book:  # the marker has seen that s1 handed in two versions
        book.find_submission_notebook(LAB, LAB, "s1").flagged = False
        book.db.commit()
    sheet = write(tmp_path / "canvas.csv", CANVAS_SHEET.format("", ""))
    filled = tmp_path / "filled.csv"
    done = autograde(course, "export", LAB, "--format=canvas", "--sheet", sheet, "--output", filled)
    assert filled.read_bytes() == CANVAS_SHEET.format("34.00", "30.60").encode()
    assert "Three, Student: written answers are not marked yet" in done.stderr
    autograde(course, "feedback", LAB, "--zip", tmp_path / "back.zip")
    assert f"unzoé_101_905_{LAB}-feedback.html" in zipfile.ZipFile(tmp_path / "back.zip").namelist()

    files = {
        "Zoé Un_11_assignsubmission_file/lab.ipynb": SECOND,
        "Student Two_12_assignsubmission_file/lab.ipynb": SECOND,
    }
    sheet = write(tmp_path / "moodle.csv", MOODLE_SHEET.format("", ""))
    download = write(tmp_path / "moodle.zip", files)
    autograde(course, "collect", SECOND_LAB, "--from", download, "--sheet", sheet)
    autograde(course, "grade", SECOND_LAB)
    for template, grades in (
        (MOODLE_SHEET, ("15.00", "12.00")),
        (GERMAN_SHEET, ("15,00", "12,00")),
    ):
        write(sheet, template.format("", "").encode("cp1252"))
        autograde(course, "export", "06", "--format=moodle", "--sheet", sheet, "--output", filled)
        assert filled.read_bytes() == template.format(*grades).encode("cp1252")
    assert "another lab's sheet" in refusal(
        course,
        "export",
        "06",
        "--format=moodle",
        "--sheet",
        write(sheet, MOODLE_SHEET.replace("t 1", "t 9")),
    )


@pytest.mark.parametrize(
    "pattern",
    [
        "{name}_{id}_assignsubmission_file/lab.ipynb",
        "{name}_{id}_assignsubmission_file_/lab.ipynb",
        "{name}_{id}_assignsubmission_file_lab.ipynb",
        "Course-Lab/{name}_{id}_assignsubmission_file/lab.ipynb",
        "{name}/lab.ipynb",
        "class/{name}/lab.ipynb",
        "submitted/{name}/{lab}/lab.ipynb",
    ],
)
def test_each_layout_keeps_identity_across_labs_and_importing_twice_changes_nothing(
    course, pattern
):
    for lab, offset, content in ((LAB, 10, RIGHT), (SECOND_LAB, 50, SECOND)):
        names = enumerate(["student-a", "student-b"], offset)
        files = {pattern.format(name=name, id=number, lab=lab): content for number, name in names}
        assert take(course, files, lab).new == 2
        assert submitted(course, lab) == {"student-a": ["lab.ipynb"], "student-b": ["lab.ipynb"]}
    before = snapshot(course / "submitted")
    assert take(course, files, SECOND_LAB).unchanged == 2
    assert snapshot(course / "submitted") == before


def test_a_folder_of_notebooks_goes_by_their_names(course, tmp_path):
    (tmp_path / "in").mkdir()
    for name in ("s1.ipynb", f"{LAB}_s2.ipynb", f"{LAB}.ipynb"):
        write(tmp_path / "in" / name, RIGHT)
    done = import_submissions(open_course(course), LAB, tmp_path / "in", None)
    assert (sorted(submitted(course)), done.unmatched) == (["s1", "s2"], [f"{LAB}.ipynb"])


def test_earlier_versions_are_kept_and_an_old_download_does_not_undo_a_new_one(course):
    old, new = {"one_1_10_lab.ipynb": WRONG}, {"one_1_20_lab-1.ipynb": RIGHT}
    for files in (old, new, old):
        take(course, files)
    assert submitted(course) == {"one-1": ["lab-1.ipynb"]}
    assert [path.read_bytes() for path in course.glob("earlier/one-1/*/*/*")] == [WRONG]


def test_another_labs_download_is_refused_but_one_students_slip_is_not(course):
    take(course, {"one_1_10_lab.ipynb": RIGHT})
    before = snapshot(course / "submitted")
    files = {"one_1_20_lab.ipynb": SECOND, "two_2_21_lab.ipynb": SECOND, "six_6_22_a.ipynb": RIGHT}
    with pytest.raises(UserError, match="not those of"):
        take(course, files)
    assert snapshot(course / "submitted") == before
    assert take(course, files | {"one_1_20_lab.ipynb": RIGHT}).new == 2


def test_one_mailed_notebook_is_collected(course, tmp_path):
    autograde(course, "collect", "1", "--from", write(tmp_path / "s1.ipynb", RIGHT))
    assert submitted(course) == {"s1": ["s1.ipynb"]}


def test_an_address_outweighs_a_new_participant_number(course):
    for number, content in ((11, WRONG), (31, RIGHT)):
        sheet = MOODLE_SHEET.format("", "").replace("Participant 11", f"Participant {number}")
        take(course, {f"Zoé Un_{number}_assignsubmission_file/a.ipynb": content}, sheet=sheet)
    assert [path.read_bytes() for path in course.glob("submitted/*/*/a.ipynb")] == [RIGHT]


@pytest.mark.parametrize("repair", ["merge", "roster"])
def test_a_student_under_a_nickname_is_joined_with_marks_and_extensions(course, tmp_path, repair):
    autograde(course, "roster", write(tmp_path / "roster.csv", ROSTER))
    autograde(course, "deadline", LAB, "2027-03-01", "--penalty=10")
    done = take(course, {"unzo_LATE_101_1_lab.ipynb": as_bytes(work(outlier_pull="So."))})
    assert "autograde merge unzo-101 ID" in done.doubts[0]
    autograde(course, "grade", LAB)
    mark(course, "unzo-101", "outlier_pull", 2)
    autograde(course, "extend", LAB, "s1", "2027-03-09")
    sheet = write(tmp_path / "canvas.csv", CANVAS_SHEET.format("", ""))
    autograde(course, *(["merge", "unzo-101", "s1"] if repair == "merge" else ["roster", sheet]))
    scores = {student: row["score"] for student, row in exported(course).items()}
    assert scores == {"s1": FULL + 2, "s2": None, "s3": None, "s4": None}
    assert "Graded 0; 1 unchanged" in autograde(course, "grade", LAB).stdout
    take(course, {"unzo_101_2_lab.ipynb": SECOND}, SECOND_LAB)
    assert list(submitted(course, SECOND_LAB)) == ["s1"]


def test_a_worksheet_joins_a_nickname_and_later_downloads_remember_it(course, tmp_path):
    import_roster(open_course(course), write(tmp_path / "roster.csv", ROSTER))
    files = {"Zo Un_11_assignsubmission_file/a.ipynb": RIGHT}
    take(course, files)
    assert take(course, files, sheet=MOODLE_SHEET.format("", "").replace("Zoé", "Zo")).unchanged
    take(course, {"Zo Un_77_assignsubmission_file/a.ipynb": SECOND}, SECOND_LAB)
    assert [path.name for path in (course / "submitted").iterdir()] == ["s1"]
    assert list(exported(course)) == ["s1", "s2", "s3", "s4"]


def test_two_students_with_work_for_one_lab_are_not_merged(course):
    take(course, {"a.ipynb": RIGHT, "b.ipynb": WRONG})
    before = snapshot(course / "submitted")
    assert "both have work" in refusal(course, "merge", "a", "b")
    assert snapshot(course / "submitted") == before


def test_a_refused_merge_gives_neither_student_the_others_details(course):
    take(course, {"one_1_10_lab.ipynb": RIGHT})
    take(course, {"b.ipynb": WRONG})
    before = Gradebook(open_course(course)).students()
    assert "both have work" in refusal(course, "merge", "one-1", "b")
    assert Gradebook(open_course(course)).students() == before


def test_namesakes_and_blind_participants_are_kept_apart(course):
    names = ["Same Name_1", "Same Name_2", "Participant_3", "Participant_4"]
    done = take(course, {f"{name}_assignsubmission_file/lab.ipynb": RIGHT for name in names})
    assert sorted(submitted(course)) == [
        "participant-3",
        "participant-4",
        "same-name-1",
        "same-name-2",
    ]
    assert len(done.doubts) == 2


def test_a_team_gets_its_grade_in_each_members_row(course, tmp_path):
    take(course, {"Team A_2_assignsubmission_file/lab.ipynb": RIGHT})
    autograde(course, "grade", LAB)
    rows = "Identifier,Full name,Group,Grade,Maximum Grade\n" + "".join(
        f"Participant {n},Student {n},Team {team},{{}},21.00\n" for n, team in enumerate("ABA", 1)
    )
    sheet = write(tmp_path / "sheet.csv", rows.format("", "", ""))
    done = autograde(course, "export", LAB, "--format=moodle", "--sheet", sheet)
    assert done.stdout == rows.format("17.00", "", "17.00")


def test_a_sheet_whose_maximum_is_no_number_is_refused(course, tmp_path):
    sheet = write(tmp_path / "sheet.csv", MOODLE_SHEET.replace("20.00", "#VALUE!"))
    assert "“#VALUE!”" in refusal(course, "export", LAB, "--format=moodle", "--sheet", sheet)


def test_an_old_moodle_zip_with_the_current_sheet_does_not_undo_a_new_one(course):
    name, sheet = "Zoé Un_11_assignsubmission_file/a.ipynb", MOODLE_SHEET.format("", "")
    for content in (WRONG, RIGHT, WRONG):
        take(course, {name: content}, sheet=sheet)
    assert (course / "submitted" / "s1" / LAB / "a.ipynb").read_bytes() == RIGHT


def test_names_with_dates_are_not_canvas_and_one_late_notebook_finds_its_student(course):
    take(course, {"s1_2027_03_01.ipynb": RIGHT, "s2_2027_03_01.ipynb": RIGHT})
    take(course, {"late/s2.ipynb": WRONG})
    assert submitted(course) == {"s1": ["s1_2027_03_01.ipynb"], "s2": ["s2.ipynb"]}


def test_a_helper_that_canvas_renamed_can_still_be_imported(course):
    take(course, {"one_1_10_lab-1.ipynb": RIGHT, "one_1_11_helpers-1.py": b""})
    assert submitted(course) == {"one-1": ["helpers-1.py", "helpers.py", "lab-1.ipynb"]}


def test_a_login_that_equals_anothers_made_up_id_gets_no_grade(course, tmp_path):
    take(
        course,
        {"Zoé Un_11_assignsubmission_file/a.ipynb": RIGHT},
        sheet=MOODLE_SHEET.format("", ""),
    )
    autograde(course, "grade", LAB)
    rows = 'Student,ID,SIS Login ID,Lab 1 (8)\n"Other, Student",1,s1,\n"Un, Zoé",2,zun,{}\n'
    sheet = write(tmp_path / "canvas.csv", rows.format(""))
    done = autograde(course, "export", LAB, "--format=canvas", "--sheet", sheet)
    assert done.stdout == rows.format("17.00")


def test_an_archive_cannot_write_outside_the_course_or_set_its_own_time(course, tmp_path):
    names = ["../../../../out.ipynb", f"{tmp_path}/out.ipynb", "..\\..\\out.ipynb", "timestamp.txt"]
    files = {f"..._1_assignsubmission_file/{name}": b"2000-01-01" for name in names}
    take(course, files | {"../../stray.txt": b"x"})
    written = [*tmp_path.parent.rglob("out.ipynb"), *tmp_path.parent.rglob("stray.txt")]
    assert len(written) == 3
    assert all(path.is_relative_to(course) for path in written)
    assert not list(course.glob("submitted/*/*/timestamp.txt"))


def test_a_translated_worksheet_gives_the_times(course):
    autograde(course, "deadline", LAB, "--zone", "Europe/Zurich")
    take(
        course,
        {"Zoé Un_11_assignsubmission_file/a.ipynb": RIGHT},
        sheet=GERMAN_SHEET.format("", ""),
    )
    assert (course / f"submitted/s1/{LAB}/timestamp.txt").read_text().startswith("2027-03-01 22:30")


@pytest.mark.parametrize(
    "content",
    [
        ROSTER.replace(",", ";").encode("cp1252"),
        ROSTER.replace(",", "\t").encode("utf-16"),
        ("\ufeffClass list, autumn\n,,,\n" + ROSTER.replace("\n", "\r\n,,,\r\n")).encode(),
        ROSTER.replace(
            "id,first name,last name,email", " ID , First_Name ,SURNAME,E-mail"
        ).encode(),
        ("sep=;\n" + ROSTER.replace(",", ";") + "Total: 4 students;;;\n").encode(),
    ],
)
def test_a_roster_reads_the_same_however_it_was_saved(course, tmp_path, content):
    for _ in range(2):
        import_roster(open_course(course), write(tmp_path / "roster.csv", content))
    found = Gradebook(open_course(course)).students().values()
    assert [",".join(row[:4]) for row in found] == ROSTER.splitlines()[1:]


def test_a_roster_that_comes_after_the_first_download_joins_the_same_students(course, tmp_path):
    take(course, {"twostudent_102_1_lab.ipynb": RIGHT})
    done = import_roster(open_course(course), write(tmp_path / "roster.csv", ROSTER))
    assert (done.students, done.new) == (4, 3)


def test_a_roster_without_addresses_finds_those_students_again(course, tmp_path):
    take(course, {"twostudent_102_1_lab.ipynb": RIGHT})
    roster = write(tmp_path / "roster.csv", "id,name\ns2,Student Two\n")
    assert [import_roster(open_course(course), roster).new for _ in range(2)] == [0, 0]


def test_a_roster_with_a_clash_or_an_unclear_date_changes_nothing(course, tmp_path):
    autograde(course, "deadline", LAB, "2027-03-01")
    for text, cause in {
        ROSTER + "s1,Another,Person,x@example.org\n": "Rows 2 and 6",
        "id,extension\ns1,04/03/2027\n": "Row 2",
        "colour,shape\nred,round\n": "no header row",
    }.items():
        assert cause in refusal(course, "roster", write(tmp_path / "r.csv", text), "--lab", LAB)
    assert exported(course) == {}


@pytest.mark.parametrize(
    "text",
    [
        "2027-03-14 17:00",
        "14.03.2027 17:00",
        "14/03/2027 17:00:00",
        "3/14/27 5:00 PM",
        "Sunday, 14 March 2027, 5 pm",
        "14. März 2027 17:00",
        "2027-03-14T16:00:00Z",
        "2027-03-14 17:00 CET",
        "2027-03-14 18:00 UTC+2",
        "2027-03-14 12:00 America/New_York",
    ],
)
def test_spellings_of_one_moment(text):
    assert read_date(text, "Europe/Zurich") == datetime(2027, 3, 14, 16, tzinfo=UTC)


@pytest.mark.parametrize("text", ["03/04/2027", "14 March", "soon", "46460", "2027-03-14 5:00 IST"])
def test_a_date_that_could_mean_several_things_is_refused(text):
    with pytest.raises(UserError):
        read_date(text, "Europe/Zurich")


def test_the_late_penalty_follows_later_marks_and_extensions(course, tmp_path):
    policy = ["--zone", "Europe/Zurich", "--penalty", "10", "--grace", "15"]
    autograde(course, "deadline", LAB, "2027-03-01 12:00", *policy)
    roster = write(tmp_path / "roster.csv", "id;Extension\nexcused;15/03/2027\nother;03/03/2027\n")
    autograde(course, "roster", roster, "--lab", LAB)
    times = {
        "grace": "03-01 11:14",
        "late": "03-02 11:30",
        "excused": "03-10 09:00",
        "lost": "04-01 09:00",
    }
    for student, time in times.items():
        stamp = f"2027-{time}:00.000000 UTC"
        hand_in(course, student, {f"{LAB}.ipynb": work(outlier_pull="So."), "timestamp.txt": stamp})
    scores = {student: row["score"] for student, row in graded(course).items()}
    assert scores == {"excused": 17, "grace": 17, "late": 13.6, "lost": 0, "other": None}
    mark(course, "late", "outlier_pull", 2)
    assert exported(course)["late"]["score"] == 15.2
    autograde(course, "extend", LAB, "late", "2027-03-02 12:00")
    run(course, "nbgrader", "export")
    assert ",late,,,,19.0,1.9,17.1," in (course / "grades.csv").read_text()
    assert exported(course)["late"]["score"] == 17.1
