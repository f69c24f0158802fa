"""A learner, a student and a marker at work in Chromium."""

import re

from playwright.sync_api import expect

from tests.browser import TOKEN, chromium_page, menu, run_cell, serving, wait_for_kernel
from tests.support import LAB, SECOND_LAB, autograde, exported, gradebook, hand_in, work

JUPYTER = ("jupyter", "lab", "--allow-root", "--LabApp.news_url=")
SCRIPT = "<img src=x onerror=alert(1)>"


def test_a_learner_sees_a_diagnosis_mends_the_answer_and_moves_a_slider(tmp_path):
    with chromium_page() as page, serving(tmp_path, "autograde", "study") as address:
        page.goto(f"{address}/?token={TOKEN}")
        page.get_by_role("link", name="6. Logistic regression").first.click()
        expect(page.get_by_role("heading", name="Machine learning, by exercise")).to_be_hidden()
        expect(page.get_by_role("heading", name="6. Logistic regression")).to_be_visible()
        wait_for_kernel(page)
        menu(page, "Run", "Run All Cells")
        expect(run_cell(page, "check(sigmoid)")).to_contain_text("not started")
        expect(run_cell(page, "def by_hand")).to_contain_text("Finish sigmoid")

        run_cell(page, "def sigmoid", "def sigmoid(z):\n    return 1 / (1 + np.exp(z))")
        expect(run_cell(page, "check(sigmoid)")).to_contain_text("Check the sign in the exponent")
        run_cell(page, "def sigmoid", "def sigmoid(z):\n    return 1 / (1 + np.exp(-z))")
        expect(run_cell(page, "check(sigmoid)")).to_contain_text("all 3 cases pass")

        widget = run_cell(page, "def by_hand")
        picture = widget.locator("img.widget-image")
        expect(picture).to_be_visible()
        before = picture.get_attribute("src")
        widget.locator(".noUi-base").first.click()
        expect(picture).not_to_have_attribute("src", before)
        assert page.outside == []
    assert re.search(r"Logistic regression +1 of 7", autograde(tmp_path, "progress").stdout)


def test_a_mark_entered_in_formgrader_reaches_the_export_and_no_script_runs(course):
    student = f"ada{SCRIPT}"
    answer = f"Below $2/9$. {SCRIPT}<script>alert(2)</script> [link](javascript:alert(3))"
    hand_in(course, student, work(step_size_limit=answer))
    autograde(course, "grade", LAB)
    with gradebook(course) as book:
        book.update_or_create_student(student, first_name=SCRIPT, last_name=SCRIPT)
        submission = book.find_submission_notebook(LAB, LAB, student).id
    with chromium_page() as page, serving(course, *JUPYTER) as address:
        page.goto(f"{address}/formgrader/manage_students?token={TOKEN}")
        expect(page.locator("#main-table")).to_contain_text(student)
        page.goto(f"{address}/formgrader/submissions/{submission}/")
        expect(page.locator("body")).to_contain_text("Rubric.")
        assert page.locator('a[href^="javascript:alert"]').count() == 0
        score = page.locator("input#step_size_limit")
        expect(score).to_have_class(re.compile("needs_manual_grade"))
        hand_in(course, "late-comer", work())
        autograde(course, "grade", LAB)
        score.fill("1.5")
        with page.expect_response(lambda r: r.request.method == "PUT" and "/grade/" in r.url):
            score.press("Tab")
        assert page.alerts == []
    row = exported(course)[student]
    assert (row["status"], row["score"]) == ("graded", 18.5)


def test_a_student_fetches_and_submits_with_the_assignment_list(course, tmp_path):
    autograde(course, "release", SECOND_LAB)
    home = tmp_path / "home"
    home.mkdir()
    (home / "nbgrader_config.py").write_text(
        f"c.CourseDirectory.course_id = 'course'\nc.Exchange.root = '{tmp_path}/exchange'\n"
    )
    with chromium_page() as page, serving(home, *JUPYTER) as address:
        page.goto(f"{address}/lab?token={TOKEN}")
        menu(page, "Nbgrader", "Assignment List")
        page.get_by_role("button", name="Fetch", exact=True).click()
        page.get_by_role("button", name="Submit", exact=True).click()
        expect(page.locator("#submitted_assignments_list")).to_contain_text(SECOND_LAB)
    assert "has 1 submission" in autograde(course, "collect", SECOND_LAB).stdout
