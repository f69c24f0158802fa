"""Real JupyterLab in real Chromium."""

import contextlib
import os
import shutil
import socket
import subprocess
import time
import urllib.request

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import environment

TOKEN = "only-for-this-test"
PATIENCE_MS = 60_000
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@contextlib.contextmanager
def chromium_page(**options):
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        page = browser.new_page(**{"viewport": {"width": 1280, "height": 900}, **options})
        page.set_default_timeout(PATIENCE_MS)
        page.outside, page.alerts = [], []

        def refuse(route):
            page.outside.append(route.request.url)
            route.abort()

        page.context.route(lambda url: url.startswith("http") and "//localhost:" not in url, refuse)
        page.on("dialog", lambda dialog: (page.alerts.append(dialog.message), dialog.accept()))
        yield page
        browser.close()


@contextlib.contextmanager
def serving(folder, *command, **options):
    """Start a command that serves JupyterLab, and give its address."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = psutil.Popen(
        [*map(str, command), "--no-browser", f"--port={port}"],
        cwd=folder,
        env=environment(JUPYTER_TOKEN=TOKEN),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        **options,
    )
    address = f"http://localhost:{port}"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        for _ in range(900):
            assert server.poll() is None
            with contextlib.suppress(OSError):
                direct.open(f"{address}/api").close()
                break
            time.sleep(0.1)
        yield address
    finally:
        for process in [*server.children(recursive=True), server]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        server.wait()


def menu(page, title, item):
    page.get_by_role("menuitem", name=title, exact=True).click()
    page.locator(".lm-Menu-itemLabel").get_by_text(item, exact=True).click()


def cell_with(page, text):
    cell = (
        page.locator(".jp-NotebookPanel:not(.lm-mod-hidden) .jp-CodeCell")
        .filter(has_text=text)
        .first
    )
    # JupyterLab draws a cell's text only once it is near the screen.
    for index in range(page.locator(".jp-NotebookPanel:not(.lm-mod-hidden) .jp-Cell").count()):
        if cell.count():
            break
        page.locator(".jp-NotebookPanel:not(.lm-mod-hidden) .jp-Cell").nth(
            index
        ).scroll_into_view_if_needed()
    cell.scroll_into_view_if_needed()
    return cell


def run_cell(page, text, new_source=None):
    cell_with(page, text).locator(".cm-content").click()
    if new_source:
        page.keyboard.press("Control+a")
        page.keyboard.insert_text(new_source)
    page.keyboard.press("Control+Enter")
    return cell_with(page, text)


def wait_for_kernel(page):
    expect(page.locator("#jp-bottom-panel")).to_contain_text("Python 3 (ipykernel) | Idle")
