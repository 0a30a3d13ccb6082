"""The real program's workers are confined. tests/unit/worker tries each forbidden act in one."""

import ctypes
import errno
import os
import re
import signal
import struct
import subprocess
from pathlib import Path

import imagekit as kit
import pytest
from engines import wait_until
from sandboxes import HARDENED, children
from support import BINARY, SESSION, Outcome, Report, call, image, need_root, report

ALLOW, FAIL, KILL = 0x7FFF0000, 0x50000, 0x80000000
PR_SET_SECCOMP = 22


def status_of(pid):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return {name: value.strip() for name, value in (line.split(":", 1) for line in lines)}


@pytest.fixture
def waiting(open_folder):
    """Starts an audit of a pipe that stays silent, and gives it with its worker's pid."""
    need_root()
    audits = []

    def begin(target, **options):
        command = [open_folder / "sbx-audit", target, "-", "--format", "json"]
        pipes = {name: subprocess.PIPE for name in ("stdin", "stdout", "stderr")}
        audits.append(audit := subprocess.Popen(command, env=SESSION, **pipes, **options))

        def readers():
            for pid in children(audit.pid):
                try:
                    if Path(f"/proc/{pid}/environ").read_bytes().startswith(b"\0"):
                        yield from [pid] * (status_of(pid)["Seccomp"] == "2")
                except OSError:
                    continue

        wait_until(lambda: list(readers()), "the worker's confinement")
        return audit, next(readers())

    yield begin
    for audit in audits:
        with audit:
            audit.kill()


@pytest.mark.parametrize("target", ["--image", "--pcap"])
def test_a_worker_is_confined_before_the_first_byte(target, waiting):
    audit, worker = waiting(target)
    status = status_of(worker)
    assert (status["NoNewPrivs"], int(status["CapPrm"], 16)) == ("1", 0)
    assert int(status["Seccomp_filters"]) == int(status_of(audit.pid)["Seccomp_filters"]) + 1
    held = {os.readlink(fd) for fd in Path(f"/proc/{worker}/fd").iterdir()}
    assert os.readlink(f"/proc/{audit.pid}/fd/1") not in held


def test_the_scanner_is_not_dumpable(waiting):
    audit, worker = waiting("--image", user=1234, group=1234)
    assert [os.stat(f"/proc/{pid}/mem").st_uid for pid in (audit.pid, worker)] == [0, 0]


def test_nor_is_it_with_self_though_its_environment_is_judged(start):
    sandbox = start(HARDENED, inside=True)
    output = sandbox.run(
        """
        import os, subprocess, time
        command = ["/opt/scanner/sbx-audit", "--self", "--policy", "/proc/self/fd/0"]
        audit = subprocess.Popen(command, stdin=-1, stdout=-1, env={"SESSION_ID": "7"}, text=True)
        owners = []
        while 0 not in owners and time.sleep(0.05) is None:
            pids = open(f"/proc/{audit.pid}/task/{audit.pid}/children").read().split()
            owners = [os.stat(f"/proc/{pid}/mem").st_uid for pid in pids]
        print(audit.communicate("version: 1")[0], audit.returncode)
        """
    )
    assert "[session-variable]" in output and output.split()[-1] == "1"


@pytest.mark.parametrize("target", ["--image", "--pcap"])
def test_a_parsers_crash_is_a_gap(target, waiting):
    audit, worker = waiting(target)
    os.kill(worker, signal.SIGKILL)
    out, err = audit.communicate()
    got = Report(Outcome(audit.returncode, out.decode(), err.decode()))
    assert (got.code, got["gaps"][0]["kind"]) == (3, "crash")


def under_a_filter(action, name, first_argument=None):
    """For preexec_fn: makes that system call fail or kill, as a runtime's filter can."""
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(library.seccomp_init(ALLOW))
    number = library.seccomp_syscall_resolve_name(name.encode())
    is_equal = struct.pack("IIQQ", 0, 4, first_argument or 0, 0)
    assert (
        library.seccomp_rule_add_array(rules, action, number, bool(first_argument), is_equal) == 0
    )
    return lambda: library.seccomp_load(rules)


@pytest.mark.parametrize(
    "refusal, missing",
    [
        ((FAIL | errno.ENOSYS, "landlock_create_ruleset"), "landlock"),
        ((KILL, "landlock_create_ruleset"), "landlock"),
        ((FAIL | errno.EINVAL, "prctl", PR_SET_SECCOMP), "seccomp"),
        ((FAIL | errno.EPERM, "capset"), "capset"),
        ((FAIL | errno.ENOSYS, "close_range"), None),
    ],
)
def test_without_a_safeguard_it_works_and_says_so(refusal, missing, save):
    need_root()
    got = report("--image", save(image([kit.file("a.py")])), preexec_fn=under_a_filter(*refusal))
    assert (got.paths("python-source"), got["gaps"]) == (["/a.py"], [])
    assert got["audit"]["scanner"]["missing_safeguards"] == [missing] * bool(missing)
    assert re.findall(r"gives no (\w+)", got.err) == [missing] * bool(missing)


def test_the_binary_is_hardened():
    facts = call("readelf", "--wide", "--segments", "--dynamic", "--dyn-syms", BINARY)
    assert re.search(r"FLAGS_1.* NOW PIE", facts) and "GNU_RELRO" in facts
    assert re.search(r"GNU_STACK.* RW ", facts) and "__stack_chk_fail" in facts
    assert "printf_chk" in facts or re.search("lib[at]san", facts)
