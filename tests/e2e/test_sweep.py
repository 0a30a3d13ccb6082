"""--all-containers, over real engines' containers, with no socket."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import imagekit as kit
import pytest
from engines import TOOLS, wait_until
from runs import SAFE, SLEEP, tiny
from support import (
    BINARY,
    NO_ENGINES,
    REPORT_SCHEMA,
    call,
    image,
    need_programs,
    need_root,
    report,
    sbx,
    token,
)


def sweep(*arguments, **options):
    """The exit status, and each report by its container's name."""
    done = sbx("--all-containers", "--format", "json", *arguments, **options)
    reports = [json.loads(line) for line in done.out.splitlines()]
    for one in reports:
        REPORT_SCHEMA.validate(one)
    return done.code, {one["target"]["name"]: one for one in reports}


def paths(one, rule):
    return sorted(p["path"] for f in one["findings"] if f["rule"] == rule for p in f["locations"])


def test_each_container_is_named_judged_and_selected(engine, fleet):
    leaky = fleet(engine, "leaky", f"--env=ACME_KEY={token()}", "--label=tier=sandbox")
    fleet(engine, "clean", "--label=tier=other", tag="other:2")

    code, got = sweep(env=NO_ENGINES | {"NODE_NAME": "node-7"})
    assert (code, {name: one["verdict"] for name, one in got.items()}) == (
        1,
        {"leaky": "fail", "clean": "pass"},
    )
    target = got["leaky"]["target"]
    assert (target["id"], target["source"], got["leaky"]["audit"]["host"]) == (
        leaky,
        engine.program,
        "node-7",
    )
    assert target["image"].endswith("tiny:1")
    alone = report("--container", "leaky", "--no-memory", env=engine.env)
    assert (got["leaky"]["findings"], target["digest"]) == (
        alone["findings"],
        alone["target"]["digest"],
    )

    def selected(*selectors):
        return sorted(sweep(*(f"--select={selector}" for selector in selectors))[1])

    assert selected("name=cl*") == selected("image=other") == selected("image=*:2") == ["clean"]
    assert selected("label:tier=sand*") == selected("name=*", "image=tiny") == ["leaky"]
    assert selected("name=clean", "name=leaky") == ["clean", "leaky"]
    assert sweep("--select", "name=clean")[0] == 0

    nothing = sbx("--all-containers", "--select", "namespace=*")
    assert nothing.code == 3 and "no running container matches --select" in nothing.out
    table = sbx("--all-containers").out.splitlines()
    assert re.match(r"FAIL +leaky +\S*tiny:1 +critical: secret-in-environ", table[1])
    assert table[2].startswith("pass") and "1 failed, 0 incomplete, 1 passed" in table[4]


def test_memory_is_searched_only_when_asked(docker, fleet):
    fleet(docker, "one")

    def status(*arguments):
        return {c["rule"]: c["status"] for c in sweep(*arguments)[1]["one"]["checks"]}[
            "secret-in-memory"
        ]

    assert (status(), status("--memory")) == ("skipped", "pass")


def test_podman_without_cgroups_is_found_by_its_monitor(podman, fleet):
    container = fleet(podman, "bare")
    pid = podman("inspect", "--format={{.State.Pid}}", container)
    podman("exec", "--detach", "bare", *SLEEP)
    for members in Path("/sys/fs/cgroup").glob(f"**/libpod-{container}*/cgroup.procs"):
        for member in members.read_text().split():  # as rootless Podman leaves them on cgroup v1
            (members.parents[1] / "cgroup.procs").write_text(member)
    assert container not in Path(f"/proc/{pid}/cgroup").read_text()
    assert {name: one["verdict"] for name, one in sweep()[1].items()} == {"bare": "pass"}


def test_cri_o_is_read_by_its_annotations_on_podmans_monitor(podman, fleet):
    """CRI-O has the same monitor and store, so Podman's containers are given its annotations."""

    def annotate(container, **annotations):
        path = Path(podman("inspect", "--format={{.OCIConfigPath}}", container))
        bundle = json.loads(path.read_text())
        bundle["annotations"] |= {"io.container.manager": "cri-o"}
        bundle["annotations"] |= {
            f"io.kubernetes.{key}": value for key, value in annotations.items()
        }
        path.write_text(json.dumps(bundle))

    pause, member = fleet(podman, "pause"), fleet(podman, "member")
    annotate(pause, **{"cri-o.ContainerType": "sandbox", "cri-o.Labels": '{"tier": "sandbox"}'})
    names = {"container.name": "agent", "pod.name": "job-1", "pod.namespace": "jobs"}
    annotate(member, **names, **{"cri-o.SandboxID": pause, "cri-o.ImageName": "agent:1"})

    [target] = [one["target"] for one in sweep("--select", "label:tier=sandbox")[1].values()]
    assert [target[key] for key in ("source", "name", "pod", "namespace", "image")] == [
        "cri-o",
        "agent",
        "job-1",
        "jobs",
        "agent:1",
    ]
    assert sweep("--select", "label:tier=other") == (3, {})


def test_a_podman_pods_pause_container_is_left_out(podman, save):
    built = tiny()
    built.name, built.settings = "pause:1", {"Entrypoint": SLEEP}
    podman("load", "--input", save(built))
    podman("pod", "create", "--name", "group", "--network=none", "--infra-image=pause:1")
    try:
        podman("run", "--detach", "--pod", "group", "--name", "member", "pause:1")
        assert list(sweep()[1]) == ["member"]
    finally:
        podman("pod", "rm", "--force", "--time=0", "group")


SHARED = [
    kit.file(f"app/{name}.py", name) for name in ("kept", "gone", "mended", "deep/a", "moved/b")
]


def test_containers_that_share_an_image_keep_their_own_changes(docker, fleet, tmp_path):
    (tmp_path / "volume.py").write_text("")
    changes = {
        "first": f"rm /app/gone.py; echo {token()} > /app/mended.py; touch /app/deep/new.py",
        "second": "rm -r /app/deep; mkdir /app/deep; mv /app/moved /app/there",
        "third": "true",
    }
    for name, script in changes.items():
        mounts = [f"--volume={tmp_path}/volume.py:/app/deep/a.py:ro"] if name == "third" else []
        fleet(docker, name, *mounts, built=tiny(*SHARED, kit.file("key", token(seed=1))))
        docker("exec", "--user=0", name, "/bin/busybox", "sh", "-c", script)

    _, got = sweep()
    assert paths(got["second"], "python-source") == [
        "/app/gone.py",
        "/app/kept.py",
        "/app/mended.py",
        "/app/there/b.py",
    ]
    assert [paths(got[name], "secret-in-file") for name in changes] == [
        ["/app/mended.py", "/key"],
        ["/key"],
        ["/key"],
    ]
    for name in changes:
        alone = report("--container", name, "--no-memory", env=docker.env)
        assert (got[name]["findings"], got[name]["stats"]) == (alone["findings"], alone["stats"])


def test_an_images_files_are_read_once(docker, fleet, tmp_path):
    need_programs("strace")
    for name in ("one", "two", "three"):
        fleet(docker, name, built=tiny(*SHARED))
    trace = ["strace", "-f", "-e", "trace=openat", "-o", tmp_path / "trace"]
    done = subprocess.run(
        [*trace, BINARY, "--all-containers"],
        env={"PATH": TOOLS, "ASAN_OPTIONS": "detect_leaks=0"},
        capture_output=True,
    )
    assert b"3 failed" in done.stdout
    assert (tmp_path / "trace").read_text().count('"kept.py"') == 1


# Runs argv[3:] in the PID, network and mount namespaces of argv[1], with the outer pid argv[2].
ENTER_WITH_PID = """
import ctypes, os, signal, sys
libc = ctypes.CDLL(None)
for kind in ("pid", "net", "mnt"):
    assert libc.setns(os.open(f"/proc/{sys.argv[1]}/ns/{kind}", os.O_RDONLY), 0) == 0
pids = (ctypes.c_int * 2)(4242, int(sys.argv[2]))
request = (ctypes.c_uint64 * 10)(0, 0, 0, 0, signal.SIGCHLD, 0, 0, 0, ctypes.addressof(pids), 2)
if libc.syscall(435, request, ctypes.sizeof(request)) == 0:  # clone3
    os.setuid(1000)
    os.execvp(sys.argv[3], sys.argv[3:])
os.wait()
"""


def test_a_process_that_enters_during_a_sweep_is_read_though_its_pid_was_seen_outside(
    docker, fleet, tmp_path
):
    need_programs("strace")
    first = docker("inspect", "--format={{.State.Pid}}", fleet(docker, "one"))
    (trace := tmp_path / "trace").touch()
    with contextlib.ExitStack() as stack:

        def start(*command, **options):
            process = subprocess.Popen(command, start_new_session=True, **options)
            stack.enter_context(process)
            stack.callback(
                lambda: process.poll() is None and os.killpg(process.pid, signal.SIGKILL)
            )
            return process

        outsider = start("sleep", "inf")
        # The scanner's second fork comes just after it has listed the host's processes.
        scanner = start(
            *["strace", "-o", trace, "--inject=clone:signal=STOP:when=2"],
            *[BINARY, "--all-containers", "--format=json"],
            env=NO_ENGINES | {"PATH": TOOLS, "ASAN_OPTIONS": "detect_leaks=0"},
            stdout=subprocess.PIPE,
        )
        wait_until(lambda: "stopped by SIGSTOP" in trace.read_text(), "the scanner's stop")
        assert f'"/proc/{outsider.pid}/cgroup"' in trace.read_text()
        outsider.kill()
        outsider.wait()

        entering = [sys.executable, "-c", ENTER_WITH_PID, first, str(outsider.pid), *SLEEP]
        start(*entering, env={"PATH": "/bin", "ACME_KEY": token()})
        words = Path(f"/proc/{outsider.pid}/cmdline")
        wait_until(
            lambda: words.exists() and words.read_text().split("\0")[:-1] == SLEEP,
            "the new process",
        )
        os.killpg(scanner.pid, signal.SIGCONT)
        got = json.loads(scanner.communicate()[0])
    [found] = [f for f in got["findings"] if f["rule"] == "secret-in-environ"]
    assert [place["pid"] for place in found["locations"]] == [outsider.pid]


def test_a_container_cannot_take_anothers_name(docker, fleet):
    victim, rogue = fleet(docker, "victim"), fleet(docker, "rogue", "--user=0")
    pid = docker("inspect", "--format={{.State.Pid}}", rogue)
    for folder in Path("/sys/fs/cgroup").glob(f"**/*{rogue}*"):
        with contextlib.suppress(OSError):  # some controllers want settings first
            (folder / victim).mkdir()
            (folder / victim / "cgroup.procs").write_text(pid)
    assert victim in Path(f"/proc/{pid}/cgroup").read_text()
    got = sweep()[1]
    assert (got["victim"]["verdict"], len(got["victim"]["processes"]), got["rogue"]["verdict"]) == (
        "pass",
        1,
        "fail",
    )


def test_a_process_with_the_hosts_root_does_not_have_the_host_read(docker, fleet):
    folders = list(Path("/sys/fs/cgroup").glob(f"**/*{fleet(docker, 'real')}*"))
    folder = next((found for found in folders if "pids" in found.parts), folders[0])
    stray = folder.with_name("ab" * 32)
    stray.mkdir()
    with subprocess.Popen(["/bin/cat"], stdin=subprocess.PIPE) as process:
        (stray / "cgroup.procs").write_text(str(process.pid))
        one = sweep("--timeout", "2")[1]["ab" * 6]
    stray.rmdir()
    assert one["stats"]["files"] == 0 and "the host's own" in one["gaps"][0]["reason"]


@pytest.mark.slow
def test_a_container_that_outlasts_the_time_costs_only_its_own_report(docker, fleet):
    for name in ("slow-1", "slow-2"):  # as many as run at a time, and the first to start
        fleet(docker, name, "--tmpfs=/tmp", tag="slow:1")
        root = Path(f"/proc/{docker('inspect', '--format={{.State.Pid}}', name)}/root/tmp")
        (root / "0").write_bytes(b"://a:" * 4_000_000)
        for number in range(1, 3000):
            os.link(root / "0", root / str(number))
    fleet(docker, "quick")
    code, got = sweep("--timeout", "4")
    assert (code, list(got)[0]) == (3, "quick")
    assert [one["verdict"] for one in got.values()] == ["pass", "incomplete", "incomplete"]


@pytest.mark.slow
def test_containers_that_come_and_go_are_never_reported_under_another_name(docker, fleet):
    fleet(docker, "steady")
    done = threading.Event()

    def churn(lane):
        for number in range(10_000):
            if not done.is_set():
                name = f"N{lane}X{number}_TOKEN"
                # Each container lives longer, so that sweeps of any speed come to catch some.
                seconds = f"{number % 4 / 10 * 1.05**number:.2f}"
                flags = ["--rm", "--name", name, *SAFE, f"--env={name}={token()}"]
                docker("run", *flags, "tiny:1", *SLEEP[:2], seconds)

    lanes = [threading.Thread(target=churn, args=[lane]) for lane in range(3)]
    seen = set()
    for lane in lanes:
        lane.start()
    try:
        for _ in range(2000):
            code, got = sweep()
            assert code in (0, 1, 3) and got.pop("steady")["verdict"] == "pass"
            for name, one in got.items():
                variables = {
                    p["variable"]
                    for f in one["findings"]
                    for p in f["locations"]
                    if "variable" in p
                }
                assert variables <= {name} or one["target"]["id"].startswith(name)
                assert one["verdict"] != "pass"
                seen |= variables
            if len(seen) >= 12:
                break
    finally:
        done.set()
        for lane in lanes:
            lane.join()
    assert len(seen) >= 12


@contextlib.contextmanager
def repeating(*arguments):
    command = [BINARY, "--all-containers", "--format", "json", *map(str, arguments)]
    with subprocess.Popen(command, env=NO_ENGINES, stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.terminate()
            process.communicate()
    assert process.returncode == 0


@pytest.mark.slow
@pytest.mark.no_sanitizer(reason="a sanitizer holds on to freed memory, so the process grows")
def test_memory_and_descriptors_stay_flat_over_200_sweeps(docker, fleet):
    fleet(docker, "one", f"--env=ACME_KEY={token()}")
    fleet(docker, "two")
    with repeating("--interval", "0.001") as process:

        def after(sweeps):
            """The least, of the moments at which a report came."""
            sizes, descriptors = [], []
            for _ in range(2 * sweeps):
                assert process.stdout.readline()
                status = Path(f"/proc/{process.pid}/status").read_text()
                sizes.append(int(re.search(r"RssAnon:\s+(\d+)", status)[1]))
                descriptors.append(len(os.listdir(f"/proc/{process.pid}/fd")))
            return min(sizes), min(descriptors)

        _, early, _, late = after(10), after(20), after(150), after(20)
    assert late[0] <= early[0] + 256 and late[1] <= early[1] + 1


def test_a_sweep_repeats_at_a_low_priority_and_stops_cleanly(docker, fleet, tmp_path):
    fleet(docker, "one")
    with repeating("--interval", "3600", "--output", f"prometheus={tmp_path}/a.prom") as process:
        wait_until((tmp_path / "a.prom").exists, "the first sweep")
        assert os.getpriority(os.PRIO_PROCESS, process.pid) == 10
        assert call("ionice", "-p", process.pid).strip() == "best-effort: prio 7"
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 0


def test_the_metrics_have_bounded_labels_and_remember_the_last_whole_sweep(docker, fleet, tmp_path):
    fleet(docker, "leaky", built=tiny(*SHARED))
    metrics = tmp_path / "a.prom"
    assert sbx("--all-containers", "--output", f"prometheus={metrics}").code == 1
    series = dict(
        line.rsplit(" ", 1) for line in metrics.read_text().splitlines() if line[0] != "#"
    )
    own = 'container="leaky",namespace="",pod="",sweep="quick"'
    assert series[f'sbx_audit_container_verdict{{{own},verdict="fail"}}'] == "1"
    assert series[f'sbx_audit_findings{{{own},rule="python-source",severity="medium"}}'] == "1"
    assert series[f"sbx_audit_gaps{{{own}}}"] == "0" and not any("/" in name for name in series)

    last = 'sbx_audit_last_complete_sweep_timestamp_seconds{sweep="quick"}'
    metrics.write_text(metrics.read_text().replace(f"{last} {series[last]}", f"{last} 77"))
    assert (
        sbx("--all-containers", "--timeout", "0.001", "--output", f"prometheus={metrics}").code == 3
    )
    assert f"{last} 77\n" in metrics.read_text()


def test_one_targets_metrics_name_no_path(save):
    out = sbx("--image", save(image(SHARED)), "--format", "prometheus").out
    assert 'sbx_audit_container_verdict{container="image",' in out and "/" not in out


def test_a_host_without_containers_passes_unless_it_cannot_be_seen():
    need_root()
    assert (sbx("--all-containers").code, sbx("--all-containers").out) == (
        0,
        "No container is running.\n",
    )
    alone = sbx(
        "--pid", "--fork", "--mount-proc", BINARY, "--all-containers", binary="/usr/bin/unshare"
    )
    assert alone.code == 3 and "the host's PID namespace" in alone.out


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["--all-containers", "--select", "pod=a"], "name, image, namespace or label:NAME"),
        (["--all-containers", "--format", "sarif"], "text, json or prometheus"),
        (["--image", "a.tar", "--interval", "5"], "go with --all-containers"),
    ],
)
def test_what_a_sweep_cannot_do_is_refused(arguments, cause):
    assert cause in sbx(*arguments).error
