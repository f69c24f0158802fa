import fcntl
import os
import shutil

import pytest
from hypothesis import settings

from tests.support import LAB, SECOND_LAB, autograde, copy_course

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share fixtures that are dear to make, so they stay on one worker."""
    for item in items:
        if item.path.name != "test_every_lab.py":
            item.add_marker(pytest.mark.xdist_group(item.path.name))


@pytest.fixture(scope="session", autouse=True)
def own_jupyter_folders(tmp_path_factory):
    """Keep the tests out of the user's settings, and the user's settings out of the tests."""
    for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"):
        os.environ[name] = str(tmp_path_factory.mktemp(name.lower()))


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """A course with two labs released, made once for all workers. Tests change only copies."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared.parent if os.environ.get("PYTEST_XDIST_WORKER") else shared
    course = shared / "course"
    with (shared / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not course.exists():
            autograde(shared, "init", course)
            for path in [*course.glob("solutions/*"), *course.glob("labs/*")]:
                if not path.name.startswith((LAB, SECOND_LAB)):
                    shutil.rmtree(path) if path.is_dir() else path.unlink()
            for lab in (LAB, SECOND_LAB):
                autograde(course, "release", lab)
    return course


@pytest.fixture
def course(released, tmp_path):
    return copy_course(released, tmp_path)
