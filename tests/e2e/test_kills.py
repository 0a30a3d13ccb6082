"""A scanner that is killed leaves no half of a report, and no worker."""

import os
import signal
import subprocess
from pathlib import Path

import imagekit as kit
import pytest
from engines import wait_until
from sandboxes import children
from support import BINARY, NO_ENGINES, call, image, need_root, sbx
from watches import WRITE, Watch

QUIET = {"env": NO_ENGINES, "stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}


@pytest.mark.parametrize("earlier", [{}, {"audit.json": b"earlier"}])
def test_a_kill_in_mid_write_leaves_the_folder_as_it_was(earlier, tmp_path):
    kit.write_folder(tmp_path, earlier)
    command = [BINARY, "--image=-", f"--output=json={tmp_path}/audit.json"]
    with subprocess.Popen(command, **QUIET) as scanner, Watch(tmp_path, WRITE) as watch:
        watch.send(signal.SIGKILL, scanner.pid)
        scanner.communicate(kit.archive(kit.docker_members(image())))
    assert scanner.returncode == -signal.SIGKILL
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == earlier


def test_a_named_draft_stands_in_for_a_nameless_one_and_is_taken_back(save, tmp_path):
    """A message queue's filesystem has no O_TMPFILE, and takes no bytes."""
    need_root()
    (disk := tmp_path / "disk").mkdir()
    call("mount", "-t", "mqueue", "none", disk)
    try:
        outcome = sbx("--image", save(image()), f"--output=json={disk}/audit.json")
        assert os.listdir(disk) == []
    finally:
        call("umount", disk)
    assert outcome.code == 2 and "audit.json: Invalid argument" in outcome.err


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except (FileNotFoundError, ProcessLookupError):
        return True


def test_no_worker_outlives_the_scanner():
    with subprocess.Popen([BINARY, "--image=-"], **QUIET) as scanner:
        wait_until(lambda: children(scanner.pid), "a worker, which waits for the image")
        workers = children(scanner.pid)
        scanner.kill()
        wait_until(lambda: all(map(has_ended, workers)), "the end of the workers")
