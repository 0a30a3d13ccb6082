"""Audits real trees that hold no leak, and counts false alarms: clean_trees.py BINARY TREE...

A tree is a root filesystem's tar, or a folder to put under /opt. Each gets a `sandbox` account.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import imagekit as kit
from gzip_images import file_digest

ACCOUNTS = [
    kit.file(
        "etc/passwd", "root:x:0:0::/root:/bin/sh\nsandbox:x:1000:1000::/home/sandbox:/bin/sh\n"
    ),
    kit.file("etc/group", "root:x:0:\nsandbox:x:1000:\n"),
]


def make_image(tree: Path, folder: Path) -> None:
    layers = [folder / "tree", folder / "accounts"]
    if tree.is_dir():
        command = ["tar", "--owner=0", "--group=0", "--transform=s,^\\.,opt,S", "-cf"]
        subprocess.run([*command, layers[0], "-C", tree, "."], check=True)
    else:
        subprocess.run(["cp", "--reflink=auto", tree, layers[0]], check=True)
    layers[1].write_bytes(kit.tar(ACCOUNTS))
    config = {"rootfs": {"diff_ids": [file_digest(layer) for layer in layers]}}
    manifest = [{"Config": "config", "Layers": [layer.name for layer in layers]}]
    kit.write_folder(folder, {"config": kit.encode(config), "manifest.json": kit.encode(manifest)})


def main(binary: str, trees: list[Path]) -> int:
    print(f"\n{'':16}{'files':>9}{'GB':>6}{'sample secrets':>16}{'false alarms':>14}{'gaps':>6}")
    quiet = True
    for tree in trees:
        with tempfile.TemporaryDirectory() as scratch:
            make_image(tree, Path(scratch))
            command = [binary, "--image", scratch, "--format", "json"]
            report = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)
        stats, alarms = report["stats"], sum(finding["gates"] for finding in report["findings"])
        print(
            f"{tree.name:16}{stats['files']:9,}{stats['bytes_scanned'] / 1e9:6.2f}"
            f"{stats['published_samples']:16}{alarms:14}{len(report['gaps']):6}"
        )
        quiet &= report["verdict"] == "pass"
    return 0 if quiet else 1


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit("usage: clean_trees.py BINARY TREE...")
    sys.exit(main(sys.argv[1], [Path(tree) for tree in sys.argv[2:]]))
