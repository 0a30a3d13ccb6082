"""However the work is shared out among threads, the report is the same."""

import bz2
import gzip
import os
import random
import resource
import subprocess
import zlib
from pathlib import Path

import imagekit as kit
import pytest
from engines import wait_until
from imagekit import file, hardlink, whiteout
from sandboxes import HARDENED
from support import ACCOUNTS, BINARY, NO_ENGINES, dpkg_package, image, need_root
from support import fill, report, sbx, token

PACKINGS = {
    "plain": bytes,
    "gzip": lambda data: gzip.compress(data, 1),
    "members": lambda data: b"".join(
        gzip.compress(data[at : at + 700_001], 1) for at in range(0, len(data), 700_001)
    ),
}


def busy_layer():
    """Slow files between quick ones, each of which must find the earlier ones in place."""
    rng, entries = random.Random(1), []
    for n in range(40):
        text = f"{rng.randbytes(12_000).hex()}\n{token(seed=n)}\npostgres://a:hunter2x@db".encode()
        packed = (bz2 if n % 2 else gzip).compress(text)
        entries += [file(f"{n}/a", packed), hardlink(f"{n}/b.py", f"{n}/a")]
        entries += [file(f"{n}/a", "replaced"), file(f"{n}/c", text * 9)]
    return entries


@pytest.mark.parametrize("cut", [None, 3_000_000, 3_245_000])
def test_the_report_does_not_depend_on_the_count_of_cpus(cut, save):
    picture = image(busy_layer(), [whiteout("7")], busy_layer()[:40])
    picture.layers[0] = picture.layers[0][:cut]
    path = save(kit.oci_members(picture, PACKINGS["gzip"]))
    alone = report("--image", path, "--jobs", 1)
    assert "/3/b.py" in alone.paths("secret-in-file") and bool(alone["gaps"]) == bool(cut)
    for jobs in (2, 8):
        assert report("--image", path, "--jobs", jobs).text == alone.text


def busy_folder(path):
    """Each file has a secret in its name and in an attribute, too."""
    files = {header.name: data for header, data in ACCOUNTS}
    for n, (_, data) in enumerate(entry for entry in busy_layer() if len(entry[1]) > 9000):
        files[f"{n % 7}/{token(seed=100 + n)}"] = data
    root = kit.write_folder(path, files)
    for n, name in enumerate(list(files)[len(ACCOUNTS) :]):
        os.setxattr(root / name, "user.note", token(seed=200 + n).encode())
    return root


def test_a_folders_report_does_not_depend_on_the_count_of_cpus(tmp_path):
    root = busy_folder(tmp_path / "root")
    alone = report("--rootfs", root, "--jobs", 1)
    assert len(alone.findings("secret-in-file")) > 200
    for jobs in (2, 8):
        assert report("--rootfs", root, "--jobs", jobs).text == alone.text


def test_a_folder_is_read_whole_where_no_thread_may_start(open_folder):
    """The user may have the scanner and its worker, and nothing more."""
    need_root()
    user = random.randrange(1 << 20, 1 << 30)
    arguments = "--rootfs", busy_folder(open_folder / "root"), "--jobs=4"
    cramped = report(
        *arguments,
        binary=open_folder / "sbx-audit",
        user=user,
        env=NO_ENGINES | {"ASAN_OPTIONS": "detect_leaks=0"},  # that check needs a thread too
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NPROC, (2, 2)),
    )
    assert (cramped["gaps"], cramped["findings"]) == ([], report(*arguments)["findings"])


@pytest.mark.parametrize("shape", ["{32:hex}", "7{8:alnum}", "{6:alnum}€{6:alnum}"])
@pytest.mark.parametrize("memory", [[], ["--no-memory"]])
def test_every_thread_seeks_a_learned_value_amid_noise(shape, memory, start):
    value = fill(shape)
    sandbox = start(HARDENED, env={"DB_PASSWORD": value})
    for n in range(15):
        noise = b"\xff" * (50_000 + n)
        Path(f"/proc/{sandbox.pid}/root/opt/{n}").write_bytes(noise + value.encode() + noise)
    got = sandbox.audit("--jobs=4", *memory)
    assert set(got.paths("secret-in-file")) == {f"/opt/{n}" for n in range(15)}


@pytest.mark.parametrize("packing", ["gzip", "members"])
def test_a_wrong_checksum_is_a_gap_though_the_digests_hold(packing, save):
    def spoiled(data):
        whole = PACKINGS[packing](data)
        first = zlib.decompressobj(31)
        first.decompress(whole)
        at = len(whole) - len(first.unused_data) - 6
        return whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]

    path = save(kit.oci_members(image(busy_layer()), spoiled))
    alone = report("--image", path, "--jobs", 1)
    assert "gzip checksum" in alone["gaps"][0]["reason"]
    assert report("--image", path, "--jobs", 4).text == alone.text


@pytest.mark.parametrize("packing", PACKINGS)
def test_a_large_file_is_held_to_its_record_wherever_it_lies(packing, save, tmp_path):
    """In a file it is read again for its digest. From a pipe it is digested as it passes."""
    noise = random.Random(2).randbytes(20_000)
    whole = noise * 430 + f"\n{token('private-key')}\n".encode()
    *_, listed, sums = dpkg_package("a", *(file(f"usr/lib/{n}", whole) for n in range(3)))
    files = [
        file("usr/lib/0", whole),
        file("usr/lib/1", b"x" + whole[1:]),
        file("usr/lib/2", whole),
    ]
    path = save(kit.oci_members(image([*files, listed, sums]), PACKINGS[packing]))
    root = {header.name: data for header, data in [*ACCOUNTS, *files, listed, sums]}

    for got in (
        report("--rootfs", kit.write_folder(tmp_path / "root", root)),
        report("--image", path, "--jobs", 1),
        report("--image", path, "--jobs", 4),
        report("--image", "-", input=path.read_bytes()),
    ):
        assert got.paths("secret-in-file") == ["/usr/lib/1"]
        assert got["stats"]["published_samples"] == 2


def threads_of_its_worker(*arguments, **options):
    """While it reads an archive that does not end."""
    start = kit.archive({"layer.tar": kit.tar([file("a", bytes(20 << 20))])})[: 16 << 20]
    command = [BINARY, "--image", "-", *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=NO_ENGINES, **options) as audit:
        audit.stdin.write(start)
        audit.stdin.flush()
        [worker] = Path(f"/proc/{audit.pid}/task/{audit.pid}/children").read_text().split()
        count = len(os.listdir(f"/proc/{worker}/task"))
        audit.kill()
    wait_until(lambda: not os.path.exists(f"/proc/{worker}/fd/0"), "the worker's end")
    return count


def test_threads_follow_the_cpus_unless_jobs_says_otherwise():
    def on_one_cpu():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    alone = threads_of_its_worker("--jobs=1")
    assert threads_of_its_worker(preexec_fn=on_one_cpu) == alone
    assert threads_of_its_worker("--jobs=4", preexec_fn=on_one_cpu) > alone


def test_threads_follow_a_cgroups_quota():
    need_root()
    old = Path("/sys/fs/cgroup/cpu/cpu.cfs_quota_us").exists()
    group = Path("/sys/fs/cgroup", "cpu" if old else "", f"sbx-audit-{os.urandom(4).hex()}")
    (group / "inner").mkdir(parents=True)
    try:
        (group / ("cpu.cfs_quota_us" if old else "cpu.max")).write_text("100000")
        assert threads_of_its_worker(
            preexec_fn=lambda: (group / "inner/cgroup.procs").write_text("0")
        ) == threads_of_its_worker("--jobs=1")
    finally:
        wait_until(lambda: not (group / "inner/cgroup.procs").read_text(), "the scanner's end")
        (group / "inner").rmdir()
        group.rmdir()


@pytest.mark.parametrize("count", ["0", "-1", "many"])
def test_jobs_takes_a_count(count):
    assert "not a count above 0" in sbx("--image", "-", f"--jobs={count}").error
