"""Times an audit of one large gzip layer against plain decompression: large_image.py BINARY TAR.

The programs take turns, so each ratio is of two runs under the same conditions. Trivy joins in if
it is on PATH.
"""

import hashlib
import json
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import imagekit as kit

ROUNDS = 5
MOST_RATIO = 2.0
MOST_MIB = 200
SAMPLE_SECONDS = 0.02


@dataclass
class Run:
    seconds: float
    peak_mib: float
    output: bytes


def file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return "sha256:" + hashlib.file_digest(stream, "sha256").hexdigest()


def make_image(rootfs: Path) -> Path:
    """An OCI folder beside the tar, made once."""
    image = rootfs.with_suffix(".oci")
    if (image / "index.json").exists():
        return image

    packed = rootfs.with_suffix(".tar.gz")
    with packed.open("wb") as out:
        subprocess.run(["pigz", "-6", "--stdout", rootfs], stdout=out, check=True)
    label = file_digest(packed)
    layer = {"mediaType": kit.OCI_LAYER + "+gzip", "digest": label, "size": packed.stat().st_size}
    config = json.loads(kit.Image([], {"User": "1000:1000"}).config())
    config["rootfs"]["diff_ids"] = [file_digest(rootfs)]

    layout = kit.Layout()
    manifest = layout.manifest(layout.blob(kit.OCI_CONFIG, kit.encode(config)), [layer])
    kit.write_folder(image, layout.blobs)
    packed.rename(image / kit.blob_name(label))
    return kit.write_folder(image, layout.members(manifest))


def family_peaks(pid: int) -> dict[int, int]:
    """The most KiB that the process, and each one beneath it, has had resident."""
    try:
        status = Path(f"/proc/{pid}/status").read_text()
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return {}
    peaks = {pid: int(line.split()[1]) for line in status.splitlines() if line.startswith("VmHWM")}
    for child in children:
        peaks |= family_peaks(int(child))
    return peaks


def measure(command: list[str]) -> Run:
    """The peak is the sum of every process's own, so it overstates what was held at once."""
    peaks: dict[int, int] = {}
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=output)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            peaks |= family_peaks(process.pid)
            time.sleep(SAMPLE_SECONDS)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(ended[1])
        if process.returncode != 0:
            sys.exit(f"{command[0]} exited with {process.returncode}")
        peaks[process.pid] = ended[2].ru_maxrss  # a sample can miss its last moments
        output.seek(0)
        return Run(seconds, sum(peaks.values()) / 1024, output.read())


def main(binary: str, rootfs: Path) -> int:
    image = make_image(rootfs)
    layer = max((image / "blobs/sha256").iterdir(), key=lambda blob: blob.stat().st_size)
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "layer.gz").symlink_to(layer.resolve())  # igzip goes by the suffix
        commands = {
            "igzip -t": ["igzip", "-t", f"{scratch}/layer.gz"],
            "sbx-audit": [binary, "--image", f"oci:{image}", "--format", "json"],
        }
        if shutil.which("trivy"):
            commands["trivy"] = (
                f"trivy image --quiet --input {image} --scanners secret --cache-backend memory "
                f"--cache-dir {scratch} --offline-scan --skip-version-check --disable-telemetry"
            ).split()
        measure(commands["igzip -t"])  # brings the layer into the page cache
        rounds = [{name: measure(line) for name, line in commands.items()} for _ in range(ROUNDS)]

    stats = json.loads(rounds[0]["sbx-audit"].output)["stats"]
    print(f"{stats['files']:,} files, {stats['bytes_scanned'] / 1e9:.2f} GB searched; ", end="")
    print(f"{len(os.sched_getaffinity(0))} CPUs, {platform.machine()}; {ROUNDS} rounds\n")
    print(f"{'':12}{'median':>8}   {'times igzip -t':24}peak memory")
    met = False
    for name in commands:
        ratios = [runs[name].seconds / runs["igzip -t"].seconds for runs in rounds]
        seconds = statistics.median(runs[name].seconds for runs in rounds)
        peak = max(runs[name].peak_mib for runs in rounds)
        spread = f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
        print(f"{name:12}{seconds:6.2f} s   {spread:24}{peak:.0f} MiB")
        if name == "sbx-audit":
            met = statistics.median(ratios) <= MOST_RATIO and peak <= MOST_MIB

    print(f"\nWithin {MOST_RATIO:g} times igzip -t and {MOST_MIB} MiB: {'yes' if met else 'NO'}")
    return 0 if met else 1


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("usage: large_image.py BINARY ROOTFS.tar")
    sys.exit(main(sys.argv[1], Path(sys.argv[2])))
