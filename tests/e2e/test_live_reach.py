"""The scanner's word on what the workload can read, against the kernel's own."""

import itertools
import json

import pytest
from sandboxes import HARDENED
from support import fill, token

TRY = """
def opens(path):
    try:
        os.close(os.open(path, os.O_RDONLY))
        return True
    except OSError:
        return False
print(json.dumps([path for path in {paths!r} if opens(path)]))
"""
OWNERS = ["0:0", "1000:0", "0:1000", "0:50", "2000:2000"]
MODES = ["000", "400", "040", "004", "604", "064", "640"]
ACLS = ["", "u:1000:r", "u:1000:-", "g:50:r", "g:50:-", "u:1000:r,m::-", "u:2000:r"]
FOLDER_MODES = ["700", "070", "007", "711", "744", "705", "750"]


@pytest.mark.parametrize(
    "dropping",
    [
        "drop()",
        "drop(groups=[50])",
        "drop(gid=50)",
        "keep_capabilities(2, ambient=True)",
        "keep_capabilities(1, ambient=True)",
    ],
)
def test_a_file_is_in_reach_exactly_when_the_kernel_opens_it(dropping, start, tmp_path):
    lines, paths = ["mkdir m && mount -t tmpfs none m"], []
    cases = [
        *itertools.product([False], OWNERS, MODES, ACLS),
        *itertools.product([True], OWNERS, FOLDER_MODES, ["", "u:1000:x", "g:50:-"]),
    ]
    for number, (of_folder, owner, mode, acl) in enumerate(cases):
        subject, path = f"m/{number}", f"m/{number}/key" if of_folder else f"m/{number}"
        lines += [f"mkdir {subject}"] * of_folder + [f"echo {token(seed=number)} > {path}"]
        lines += [f"chown {owner} {subject}; chmod {mode} {subject}"] + [
            f"setfacl -m {acl} {subject}"
        ] * bool(acl)
        paths.append(f"/{path}")
    (tmp_path / "setup").write_text("\n".join(lines))

    sandbox = start(f"supervise(); {dropping}; execute()", env={}, setup=f". {tmp_path}/setup")
    readable = json.loads(sandbox.run(TRY.format(paths=paths)))
    got = sandbox.audit("--no-memory")
    assert got.paths("secret-in-file") == sorted(readable) and readable
    assert got.paths("secret-out-of-reach") == sorted(set(paths) - set(readable))


HOLDERS = """
    import itertools
    uids = [(1000,) * 3, (1000, 1000, 2000), (2000, 1000, 1000), (2000,) * 3, (0,) * 3]
    gids = [(1000, 1000, 1000), (1000, 1000, 50), (50, 50, 50)]
    for number, case in enumerate(itertools.product(uids, gids, (0, 1))):
        uid, gid, dumpable = case
        becoming = f"os.setresgid(*{gid}); os.setresuid(*{uid}); prctl(4, {dumpable}); idle()"
        env = {f"HOLDER_{number}_API_KEY": os.environ["X"] + str(number)}
        beside(lambda: execute(becoming, env))
"""


def test_a_process_is_in_reach_exactly_when_the_kernel_opens_it(start):
    # The workload is every process of its uid, and so has both gids. The job tries under each.
    job = "os.setgroups([]); os.setresgid(50, 1000, 1000); os.setuid(1000)"
    sandbox = start(
        HOLDERS + "    " + HARDENED.replace("drop()", job), env={"X": fill("{24:alnum}")}
    )
    got = sandbox.audit("--user", "1000", policy="workload: {execution: subprocess}")

    for rule, name in [("secret-in-environ", "environ"), ("secret-in-memory", "mem")]:
        paths = [f"/proc/{pid}/{name}" for pid in pids_of_holders(sandbox)]
        tries = [f"os.setegid({gid})" + TRY.format(paths=paths) for gid in (1000, 50)]
        readable = [path for code in tries for path in json.loads(sandbox.run(code))]
        found = {place["variable"] for place in got.locations(rule)}
        assert found == {f"HOLDER_{paths.index(path)}_API_KEY" for path in readable}
        assert 0 < len(readable) < len(paths) == 30


def pids_of_holders(sandbox):
    return sandbox.run("print(open('/proc/1/task/1/children').read())").split()[:-1]
