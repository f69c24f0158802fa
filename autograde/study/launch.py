"""Open a workspace in JupyterLab."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from autograde.study.workspace import CONTENTS_FILE

# Switches off the course tools, and the parts of JupyterLab that want a network.
SETTINGS = Path(__file__).with_name("jupyter")


def launch(workspace: Path, options: Sequence[str]) -> int:
    command = [sys.executable, "-P", "-m", "jupyterlab", "--ServerApp.allow_root=True", *options]
    command.append(f"--LabApp.default_url=/lab/tree/{CONTENTS_FILE}")
    paths = filter(None, [str(SETTINGS), os.environ.get("JUPYTER_CONFIG_PATH")])
    environment = os.environ | {"JUPYTER_CONFIG_PATH": os.pathsep.join(paths)}
    with subprocess.Popen(command, cwd=workspace, env=environment) as server:
        while server.returncode is None:
            with contextlib.suppress(KeyboardInterrupt):  # JupyterLab asks before it stops
                server.wait()
    return server.returncode
