import os
import shutil
from contextlib import ExitStack

import httpx
import pytest

import kbedit
from tests.serving.visiting import PUMPS


@pytest.fixture
def serve(tmp_path):
    """serve(text, **options) serves tmp_path/base.kb, and gives a client with its `server`."""
    with ExitStack() as stack:

        def start(text=PUMPS, **options):
            (tmp_path / "base.kb").write_text(text, "utf-8")
            server = stack.enter_context(kbedit.serve(tmp_path / "base.kb", **options))
            root = server.url.partition("?")[0]
            client = httpx.Client(base_url=root, trust_env=False, verify=False, timeout=60)
            client.server = server
            return stack.enter_context(client)

        yield start


@pytest.fixture(scope="session")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("chromium and chromedriver are not both on PATH")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    flags = "headless disable-gpu disable-quic no-first-run disable-sync no-proxy-server"
    flags += " disable-background-networking disable-component-update"
    flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    for flag in flags.split():
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome
