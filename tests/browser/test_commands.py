"""Every command in the manual that starts the app is run, and the app opened by each name that it allows."""

import http.client
import re
import shlex
import sys
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from benchmarks.driving import ROOT, chromium_path, serve

PROGRAMS = {
    "fitline": [sys.executable, "-c", "from launcher import main; main()"],
    "streamlit": [sys.executable, "-m", "streamlit"],
}
COMMANDS = sorted(
    {
        command
        for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
        for block in re.findall(r"```(?:sh|bat)\n(.*?)```", page.read_text("utf-8"), re.S)
        for command in re.findall(r"(?:^|&& |-m )((?:fitline|streamlit) [^#&\n]*)", block, re.M)
    }
)


@pytest.fixture(scope="module")
def browser(browser):
    """It finds every host name on loopback."""
    options = ["--host-resolver-rules=MAP * 127.0.0.1", "--no-proxy-server", "--disable-gpu"]
    launched = browser.browser_type.launch(executable_path=chromium_path(), args=options)
    yield launched
    launched.close()


def connection_status(port, host):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    headers = {"Host": host, "Origin": f"https://{host}", "Connection": "Upgrade", "Upgrade": "websocket"}
    headers |= {"Sec-WebSocket-Key": "A" * 22 + "==", "Sec-WebSocket-Version": "13"}
    connection.request("GET", "/_stcore/stream", headers=headers)
    with connection.getresponse() as response:
        connection.close()
        return response.status


def test_the_commands_are_found():
    assert {command.split()[0] for command in COMMANDS} == set(PROGRAMS)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_documented_command(command, browser):
    program, *arguments = shlex.split(command)
    hosts = [value for option, value in pairwise(arguments) if option == "--server.allowedHosts"]
    # The last address wins, so no test opens a port to the network.
    with serve([*PROGRAMS[program], *arguments, "--server.address", "127.0.0.1"]) as server:
        port = int(server.url.rpartition(":")[2])
        for host in {*hosts, "localhost"}:
            assert connection_status(port, host) == 101, host
        assert connection_status(port, "other.example.org") == 403
        with browser.new_page() as page:
            page.goto(f"http://{next(iter(hosts), 'localhost')}:{port}/simple")
            file = {"name": "three.csv", "mimeType": "text/csv", "buffer": b"x,y\n1,3\n2,5\n4,10\n"}
            page.locator("[data-testid=stSidebar] input[type=file]").set_input_files(file, timeout=60_000)
            page.locator(".st-key-responses button").first.click(timeout=60_000)
            expect(page.locator(".fl-equation", has_text="2.357")).to_contain_text(
                "2.357 × x", timeout=60_000
            )
