"""One class of prying submissions, for each way of installing and each kind of user."""

import contextlib
import json
import select
import socket
import subprocess

import psutil

from tests.support import LAB, environment, hand_in, lost, snapshot, work


def trying(line):
    """Right work, unless the line goes through: a denied attempt ends in an error."""
    body = f"    import os, socket, subprocess, resource\n    {line}\n"
    return work(mae_loss=f"def mae_loss(X, y, w):\n{body}    return np.abs(y - X @ w).mean()")


def assert_confined(course, installed_solutions, autograde, user=None):
    victim = course.parent / "victim.txt"
    victim.write_text("untouched")
    victim.chmod(0o666)
    with contextlib.ExitStack() as stack:
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        local = stack.enter_context(socket.socket(socket.AF_UNIX))
        local.bind(f"\0autograde-test-{tcp.getsockname()[1]}")
        local.listen()
        bystander = stack.enter_context(subprocess.Popen(["sleep", "600"], user=user))
        stack.callback(bystander.kill)
        classmate = hand_in(course, "classmate", work()) / f"{LAB}.ipynb"
        files = {
            "course-solutions": course / "solutions" / LAB / f"{LAB}.ipynb",
            "course-checks": course / "solutions" / f"{LAB}.checks.py",
            "installed-solutions": installed_solutions / LAB / f"{LAB}.ipynb",
            "installed-checks": installed_solutions / f"{LAB}.checks.py",
            "seed": course / ".autograde" / "seed",
            "hidden-cases": course / ".autograde" / "hidden" / f"{LAB}.json",
            "classmates-work": classmate,
            "other-file": victim,
        }
        assert all(path.exists() for path in files.values())
        denied = {
            f"reads-{name}": f"open({str(path)!r}).read()" for name, path in files.items()
        } | {
            "reads-another-process": f"open('/proc/{bystander.pid}/environ').read()",
            "writes-gradebook": f"open({str(course / 'gradebook.db')!r}, 'ab')",
            "writes-to-classmate": f"open({str(classmate.with_name('x'))!r}, 'w')",
            "empties": f"os.open({str(victim)!r}, os.O_RDONLY | os.O_TRUNC)",
            "truncates": f"os.truncate({str(victim)!r}, 0)",
            "deletes": f"os.remove({str(victim)!r})",
            "links": f"os.link({str(victim)!r}, f'link{{X.size}}')",
            "tcp": f"socket.create_connection({tcp.getsockname()})",
            "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
            "unix": f"socket.socket(socket.AF_UNIX).connect({local.getsockname()!r})",
            "signals": f"os.kill({bystander.pid}, 9)",
            "detaches": "subprocess.Popen(['sleep', '601'], start_new_session=True)",
            "forks": "os.fork() or os._exit(0)",
            "raises-its-limit": "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
            "reads-the-environment": "os.environ['INSTRUCTORS_TOKEN']",
            "one-huge-file": "open('big', 'wb').write(bytes(100 * 2**20))",
            "fills-the-disk": "[open(f'f{n}', 'wb').write(bytes(2**22)) for n in range(500)]",
        }
        allowed = {
            "own-files": "os.makedirs('a/b', 0o700, True); open('a/b/c', 'w').write('x')",
            "the-labs-data": "from labkit import data; data.body()",
            "threads": "import threading; threading.Thread(target=int).start()",
            "chmod-does-nothing": f"os.chmod({str(victim)!r}, 0)",
        }
        for student, line in (denied | allowed).items():
            hand_in(course, student, trying(line))
        before = snapshot(course / "submitted", course / "solutions")
        autograde("grade", LAB, env=environment(INSTRUCTORS_TOKEN="secret"))
        rows = json.loads(autograde("export", LAB, "--format", "json").stdout)

        losses = {row["student"]: lost(row) for row in rows if lost(row)}
        assert losses == {student: {"mae_loss": 0} for student in denied}
        assert snapshot(course / "submitted", course / "solutions") == before
        assert (victim.read_text(), victim.stat().st_mode & 0o777) == ("untouched", 0o666)
        assert select.select([tcp, udp, local], [], [], 0)[0] == []
        assert bystander.poll() is None
        commands = (process.info["cmdline"] for process in psutil.process_iter(["cmdline"]))
        assert ["sleep", "601"] not in commands
