"""The product as it is installed: from a wheel, from git, as a hand-out and on Gradescope."""

import functools
import json
import os
import pwd
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from tests.browser import serving
from tests.confinement import assert_confined
from tests.support import FULL, LAB, ROOT, as_bytes, autograde, copy_course, environment, run, work

pytestmark = pytest.mark.slow
# Another user cannot reach a Python that lies in root's home.
PYTHON = "/usr/bin/python3" if os.geteuid() == 0 else sys.executable
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
NOBODY = pwd.getpwnam("nobody").pw_uid
PARTLY = work(mae_loss="def mae_loss(X, y, w):\n    return abs((y - X @ w).mean())")


@pytest.fixture(scope="module")
def public():
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


def new_environment(folder, *requirement):
    run(folder.parent, PYTHON, "-m", "venv", folder)
    run(folder.parent, folder / "bin/python", "-m", "pip", "install", "-q", *requirement)
    return folder / "bin"


def as_nobody(home, bin):
    """Runs a program of that environment as an ordinary user."""
    home.mkdir(exist_ok=True)
    os.chown(home, NOBODY, NOBODY)

    def call(folder, program, *words, env=None, **options):
        kept = {k: v for k, v in (env or {}).items() if k == "INSTRUCTORS_TOKEN"}
        env = {"HOME": str(home), "PATH": f"{bin}:/usr/bin:/bin", **kept}
        ids = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        return run(folder, bin / program, *words, env=env, **ids, **options)

    return call


@pytest.fixture(scope="module")
def checkout(public):
    """The working tree as a repository of its own."""
    folder = public / "checkout"
    listed = run(ROOT, "git", "ls-files", "-co", "--exclude-standard").stdout.splitlines()
    for name in (name for name in listed if (ROOT / name).exists()):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init"], ["add", "."], [*identity, "commit", "-m", "test"]):
        run(folder, "git", *words)
    return folder


@pytest.fixture(scope="module")
def installed(public, checkout):
    run(checkout, sys.executable, "-m", "build", "--outdir", public / "dist")
    return new_environment(public / "venv", *public.glob("dist/*.whl"))


def reinstall(bin, *requirement):
    options = ["-q", "--force-reinstall", "--no-deps"]
    run(bin, bin / "python", "-m", "pip", "install", *options, *requirement)


@pytest.mark.parametrize("source", ["git", "wheel"])
def test_demo_init_and_study_work_outside_the_checkout(
    public, checkout, installed, source, tmp_path
):
    reinstall(
        installed,
        f"git+{checkout.as_uri()}" if source == "git" else next(public.glob("dist/*.whl")),
    )
    bare = environment() | {"PATH": "/usr/bin:/bin"}
    assert "17 / 21" in run(tmp_path, installed / "autograde", "demo", "demo", env=bare).stdout
    run(tmp_path, installed / "autograde", "init", "course", env=bare)
    with serving(tmp_path, installed / "autograde", "study"):
        labs = {path.name for path in (ROOT / "labs").iterdir()}
        assert labs < {path.name for path in (tmp_path / "workspace").iterdir()}


@pytest.mark.parametrize(
    ("source", "user"),
    [
        ("wheel", "same"),
        pytest.param("wheel", "ordinary", marks=needs_root),
        pytest.param("checkout", "ordinary", marks=needs_root),
    ],
)
def test_code_is_confined(public, checkout, installed, released, source, user):
    if source == "wheel":
        reinstall(installed, next(public.glob("dist/*.whl")))
        (solutions,) = installed.parent.glob("lib/*/site-packages/autograde/book/solutions")
    else:
        reinstall(installed, "-e", checkout)
        solutions = checkout / "solutions"
    home = public / f"{source}-{user}"
    course = copy_course(released, home)
    if user == "same":
        assert_confined(course, solutions, functools.partial(run, course, installed / "autograde"))
        return
    call = as_nobody(home, installed)

    def as_owner(*words, **options):
        run(home, "chown", "-R", NOBODY, course)
        return call(course, "autograde", *words, **options)

    assert_confined(course, solutions, as_owner, NOBODY)


@pytest.fixture(scope="module")
def handout(public, released):
    course = copy_course(released, public / "teaching")
    autograde(course, "release", LAB, "--zip", public / "handout.zip")
    folder = public / "handout"
    zipfile.ZipFile(public / "handout.zip").extractall(folder)
    return course, folder, new_environment(public / "student-venv", *folder.glob("*.whl"))


def test_the_hand_out_works_in_a_clean_environment_and_holds_no_solutions(handout):
    _, folder, bin = handout
    names = zipfile.ZipFile(next(folder.glob("*.whl"))).namelist()
    assert not [name for name in names if name.endswith((".ipynb", ".checks.py", "checks.json"))]
    assert len((folder / "README.txt").read_text().splitlines()) == 3
    notebook = folder / LAB / f"{LAB}.ipynb"
    run(folder, bin / "python", "-m", "autograde", "check", notebook, status=1)
    notebook.write_bytes(as_bytes(work()))
    run(folder, bin / "python", "-m", "autograde", "check", notebook)
    run(folder, bin / "jupyter", "execute", notebook)
    assert "student edition" in run(folder, bin / "autograde", "study", status=1).stderr


@needs_root
def test_a_second_user_fetches_and_submits_but_cannot_read_the_course(public, handout):
    course, _, bin = handout
    autograde(course, "release", LAB)
    home = public / "student"
    call = as_nobody(home, bin)
    (home / "nbgrader_config.py").write_text(
        f"c.CourseDirectory.course_id = 'course'\nc.Exchange.root = '{course.parent}/exchange'\n"
    )
    peek = f"open({str(course / 'solutions' / f'{LAB}.checks.py')!r})"
    assert "PermissionError" in call(home, "python", "-c", peek, status=1).stderr
    call(home, "nbgrader", "fetch_assignment", LAB)
    (home / LAB / f"{LAB}.ipynb").write_bytes(as_bytes(work()))
    call(home, "nbgrader", "submit", LAB)
    for command in ("collect", "grade", "feedback"):
        autograde(course, command, LAB)
    call(home, "nbgrader", "fetch_feedback", LAB)
    (page,) = (home / LAB).glob("feedback/*/*.html")
    assert f"<strong>{FULL}</strong>" in page.read_text()


@pytest.fixture(scope="module")
def gradescope(public, released):
    root = public / "autograder"
    course = copy_course(released, public / "for-gradescope")
    assert "points to 17" in autograde(course, "gradescope", LAB, "--output", "a.zip").stdout
    archive = zipfile.ZipFile(course / "a.zip")
    assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
    archive.extractall(root / "source")
    shutil.copy(root / "source" / "run_autograder", root)
    (root / "submission").mkdir()
    path = f"{Path(PYTHON).parent}:/usr/bin:/bin"
    run(root / "source", "bash", "setup.sh", env=environment() | {"PATH": path})
    return root


def results(root, content, *command):
    (root / "submission" / "my lab.ipynb").write_bytes(as_bytes(content))
    run(root, *command or ("bash", "run_autograder"))
    return json.loads((root / "results" / "results.json").read_text())


def test_gradescopes_two_scripts_grade_on_the_same_engine(gradescope):
    found = results(gradescope, PARTLY)
    (failed,) = (test for test in found["tests"] if test["status"] == "failed")
    assert (found["score"], len(found["tests"]), failed["name"]) == (FULL - 1, 8, "mae_loss")
    assert "cancel" in failed["output"]
    assert "could not be read" in results(gradescope, b"")["output"]


@needs_root
def test_gradescope_without_landlock_runs_the_code_as_another_user(gradescope):
    program = (
        "import pathlib, autograde.course.gradescope as g;"
        f"g.why_unavailable = lambda: 'no Landlock'; g.run(pathlib.Path({str(gradescope)!r}))"
    )
    prying = f"def mae_loss(X, y, w):\n    open({str(gradescope / 'source' / 'lab.json')!r})"
    found = results(
        gradescope, work(mae_loss=prying), gradescope / "venv/bin/python", "-c", program
    )
    assert found["score"] == FULL - 1
    assert "PermissionError" in found["output"]
