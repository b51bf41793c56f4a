"""Windows, macOS and containers, by the errors and limits that they are documented to have."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from kg.core.files import write_text
from kg.core.settings import Settings
from kg.sources.crawl.guard import FetchError, look_up


def printed(program):
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.strip()


def test_a_windows_name_with_no_address_is_absent(monkeypatch):
    def no_data(*arguments, **options):
        raise socket.gaierror(11004, "getaddrinfo failed")

    monkeypatch.setattr(socket, "getaddrinfo", no_data)
    with pytest.raises(FetchError) as failure:
        look_up("toits.example", 443, Settings(offline=False))
    assert failure.value.kind == "absent"


def test_a_file_that_windows_holds_for_a_reader_is_replaced_once_free(monkeypatch, tmp_path):
    busy, rename = [PermissionError(), PermissionError()], Path.replace
    busy[0].winerror, busy[1].winerror = 5, 32

    def replace(source, target):
        if busy:
            raise busy.pop()
        return rename(source, target)

    monkeypatch.setattr(Path, "replace", replace)
    write_text(tmp_path / "current", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["new"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such limit")
def test_a_crawl_may_open_more_than_the_256_files_of_macos():
    program = """
import os, resource
from kg.sources.crawl.fetcher import Fetcher
from kg.core.settings import Settings
resource.setrlimit(resource.RLIMIT_NOFILE, (256, 1024))
Fetcher(Settings())
print(len([os.dup(1) for _ in range(500)]))
"""
    assert printed(program) == "500"


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="this system sets no affinity")
def test_only_the_cores_that_the_process_may_use_are_counted():
    program = """
import os
from kg.core.settings import Settings
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
print(Settings().jobs)
"""
    assert printed(program) == "1"
