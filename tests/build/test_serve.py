"""`python build.py serve`, as a process of its own."""

import re
import subprocess
import sys
from argparse import Namespace
from http.client import HTTPConnection
from queue import Queue
from urllib.parse import urlsplit

import pytest

from bundling.stages import ROOT
from em_core import InputError
from em_core.cli import serve
from em_core.cli.main import main

TABLE = "x;y\n1,5;2\n".encode("utf-16")


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("elsewhere")
    (folder / "my data&more.csv").write_bytes(TABLE)
    command = [sys.executable, ROOT / "build.py", "serve", "my data&more.csv", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield urlsplit(re.search(r"http://\S+", server.stdout.readline())[0])
        finally:
            server.terminate()


def get(address, path, **headers):
    connection = HTTPConnection(address.netloc)
    connection.request("GET", path, headers=headers)
    with connection.getresponse() as response:
        return response.status, response.headers, response.read()


def test_it_prints_a_loopback_address_that_opens_the_file(address):
    assert (address.hostname, address.query) == ("127.0.0.1", "open=my%20data%26more.csv")
    assert b"<em-lab" in get(address, f"/?{address.query}")[2]
    assert get(address, "/opened-file")[2] == TABLE


def test_other_origins_may_read_the_script_but_not_the_opened_file(address):
    script = get(address, "/em-lab.js")[1]
    assert (script["Access-Control-Allow-Origin"], script.get_content_type()) == ("*", "text/javascript")
    assert "Access-Control-Allow-Origin" not in get(address, "/opened-file")[1]
    assert get(address, "/opened-file", Host="blog.example")[0] == 403


def test_it_serves_nothing_from_the_folder_it_was_started_in(address):
    assert get(address, "/my%20data%26more.csv")[0] == 404


def test_it_opens_the_address_in_a_browser_and_stops_quietly_on_ctrl_c(monkeypatch, capsys):
    opened = Queue()

    def interrupt(_server):
        assert opened.get(timeout=30) in capsys.readouterr().out
        raise KeyboardInterrupt

    monkeypatch.setattr(serve.webbrowser, "open", opened.put)
    monkeypatch.setattr(serve.LabServer, "serve_forever", interrupt)
    assert serve.run(Namespace(file=None, port=0, no_browser=False), dict) == 0


def test_a_busy_port_is_passed_over_unless_it_was_asked_for(monkeypatch):
    with serve.listen(0, {}, None) as first:
        busy = first.server_address[1]
        with pytest.raises(InputError, match=f"port {busy}.*--port"):
            serve.listen(busy, {}, None)
        monkeypatch.setattr(serve, "USUAL_PORT", busy)
        with serve.listen(None, {}, None) as second:
            assert second.server_address[1] != busy


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["absent.csv"], "absent.csv"), (["."], "Cannot read"), (["huge.csv"], "limit"), (["--port", "70000"], "65535")],
)
def test_bad_input_exits_2_with_its_cause(arguments, words, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with open("huge.csv", "wb") as file:
        file.truncate(10**9)
    assert main(["serve", *arguments]) == 2
    assert words in capsys.readouterr().err
