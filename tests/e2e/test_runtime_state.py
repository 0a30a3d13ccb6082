"""What a sweep learns from the state of today's runtimes, wherever and however they keep it.

Debian 12's Podman is older than these layouts, so its files are moved as a newer one has them."""

import contextlib
import json
import shutil
import sqlite3
import subprocess
from pathlib import Path

import imagekit as kit
import pytest
from engines import TOOLS, wait_until
from runs import SLEEP, tiny
from stores import containerd_store
from support import BINARY, NO_ENGINES, call, need_programs, report, sbx


def swept(*arguments):
    lines = sbx("--all-containers", "--format=json", *arguments).out.splitlines()
    return {one["target"]["name"]: one for one in map(json.loads, lines)}


@contextlib.contextmanager
def moved(path, to):
    to.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(path, to)
    try:
        yield
    finally:
        shutil.move(to, path)


@contextlib.contextmanager
def sqlite_in_place_of_bolt(podman, folder, *ids):
    bolt = podman.folder / "podman/libpod/bolt_state.db"
    text = bolt.read_bytes().decode("latin-1")
    with contextlib.closing(sqlite3.connect(folder / "db.sql")) as database, database:
        database.execute("CREATE TABLE ContainerConfig(ID TEXT PRIMARY KEY, JSON TEXT NOT NULL)")
        for one in ids:
            start = text.rindex('{"spec":', 0, text.index(f'"id":"{one}","name":'))
            _, end = json.JSONDecoder().raw_decode(text, start)
            database.execute("INSERT INTO ContainerConfig VALUES (?, ?)", [one, text[start:end]])
    with moved(bolt, bolt.with_name("aside")):
        yield
    (folder / "db.sql").unlink()


@pytest.mark.parametrize("folder", ["podman", "run"], ids=["in the store", "transient"])
def test_podmans_volatile_containers_have_their_image_and_their_labels(podman, fleet, folder):
    wanted = fleet(podman, "wanted", "--label=tier=sandbox")
    # Its labels imitate the other container's record.
    other = fleet(podman, "other", f"--label=id={wanted}", "--label=name=a", tag="other:2")
    assert list(swept("--select=label:tier=sandbox")) == ["wanted"]

    lasting = podman.folder / "podman/overlay-containers/containers.json"
    volatile = podman.folder / folder / "overlay-containers/volatile-containers.json"
    with moved(lasting, volatile), sqlite_in_place_of_bolt(
        podman, podman.folder / folder, wanted, other
    ):
        [one] = swept("--select=image=tiny").values()
        assert (one["target"]["name"], one["target"]["image"]) == ("wanted", "localhost/tiny:1")
        assert list(swept("--select=label:tier=sandbox")) == ["wanted"]


def test_a_pause_container_is_known_by_podmans_record_and_not_by_its_name(podman, save):
    built = tiny()
    built.name, built.settings = "pause:1", {"Entrypoint": SLEEP}
    podman("load", "--input", save(built))
    flags = "--network=none", "--infra-image=pause:1", "--infra-name=group-infra"
    podman("pod", "create", "--name=group", *flags)
    try:
        member = podman("run", "--detach", "--pod=group", "--name=member-infra", "pause:1")
        pause = podman("inspect", "--format={{.Id}}", "group-infra")

        assert list(swept()) == ["member-infra"]
        with sqlite_in_place_of_bolt(podman, podman.folder / "podman", pause, member):
            assert list(swept()) == ["member-infra"]
    finally:
        podman("pod", "rm", "--force", "--time=0", "group")


def test_a_krun_machine_is_incomplete(docker):
    """crun gives this name to the process that runs the machine."""
    script = "import os; os.execv('/bin/sleep', ['[libcrun:krun]', '600'])"
    flags = "--name=machine", "--network=none", "--user=1000", "--security-opt=no-new-privileges"
    machine = docker("run", "--detach", *flags, "base", "python3", "-c", script)
    try:
        pid = docker("inspect", "--format={{.State.Pid}}", machine)
        wait_until(lambda: "krun]\0" in Path(f"/proc/{pid}/cmdline").read_text(), "the exec")
        for got in report("--container=machine", env=docker.env), swept()["machine"]:
            assert got["verdict"] == "incomplete"
            assert "virtual machine" in got["gaps"][0]["reason"]
    finally:
        docker("rm", "--force", machine)


@pytest.fixture
def containerd(workplace):
    """Gives a containerd with an image, whose state is not in /run, as that of microk8s is not."""
    (folder := workplace / "microk8s").mkdir()
    with containerd_store(folder) as engine, contextlib.ExitStack() as stack:
        engine.stack = stack
        (folder / "image.tar").write_bytes(
            kit.archive(kit.docker_members(tiny(kit.file("app/kept.py", "x = 1"))))
        )
        engine.ctr("images", "import", folder / "image.tar")
        yield engine
    shutil.rmtree(folder)


def run_as_docker_does(engine, name):
    """Puts a snapshot of the container's own between the image and the writable one."""
    listed = [line.split() for line in engine.ctr("snapshots", "list").splitlines()]
    [top] = [row[0] for row in listed if row[0].startswith("sha256:")]
    (root := engine.folder / name).mkdir()

    def mount(key, parent):
        engine.ctr("snapshots", "prepare", key, parent)
        call("sh", "-c", engine.ctr("snapshots", "mounts", root, key))

    mount(f"{name}-init-key", top)
    (root / ".dockerenv").touch()
    call("umount", root)
    engine.ctr("snapshots", "commit", f"{name}-init", f"{name}-init-key")
    mount(name, f"{name}-init")
    engine.stack.callback(call, "umount", "--lazy", root)
    engine.ctr("run", "--detach", "--null-io", "--rootfs", root, name, *SLEEP)
    engine.stack.callback(engine.ctr, "tasks", "delete", "--force", name)


def test_containerds_state_is_found_through_its_shim(containerd):
    run_as_docker_does(containerd, "job")
    alone = report("--container=job", "--no-memory")
    assert (alone["target"]["source"], alone.paths("python-source")) == (
        "containerd",
        ["/app/kept.py"],
    )
    assert swept()["job"]["findings"] == alone["findings"]


def test_an_image_in_containerds_store_is_read_once_in_a_sweep(containerd, tmp_path):
    need_programs("strace")
    for name in ("one", "two", "three"):
        run_as_docker_does(containerd, name)
    trace = ["strace", "-f", "-e", "trace=openat", "-o", tmp_path / "trace"]
    env = NO_ENGINES | {"PATH": TOOLS, "ASAN_OPTIONS": "detect_leaks=0"}
    done = subprocess.run([*trace, BINARY, "--all-containers"], env=env, capture_output=True)
    assert done.stdout.count(b"python-source") == 3
    assert (tmp_path / "trace").read_text().count('"kept.py"') == 1


def test_a_sweep_says_when_it_left_a_pod_out_by_the_labels_of_its_creation(podman, fleet):
    """CRI-O has Podman's monitor and store, so Podman's container is given its annotations."""
    member = fleet(podman, "member")
    path = Path(podman("inspect", "--format={{.OCIConfigPath}}", member))
    bundle = json.loads(path.read_text())
    bundle["annotations"] |= {
        "io.container.manager": "cri-o",
        "io.kubernetes.pod.name": "warm-1",
        "io.kubernetes.cri-o.SandboxID": member,
        "io.kubernetes.cri-o.Labels": '{"state": "warm"}',
    }
    path.write_text(json.dumps(bundle))

    note = "left out 1 of the pods' containers by the labels that their pods were created with"
    claimed = ["--all-containers", "--select=label:state=claimed"]
    assert note in sbx(*claimed).out and note in sbx(*claimed, "--format=json").err
    assert note not in sbx(*claimed, "--select=name=cold-*").out
    assert note not in sbx("--all-containers", "--select=label:state=warm").out
