"""Times an audit of one large gzip layer against plain decompression: large_image.py BINARY TAR.

Trivy joins in if it is on PATH.
"""

import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import imagekit as kit
from measuring import print_table, run_rounds

MOST_RATIO = 2.0
MOST_MIB = 200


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
        rounds = run_rounds(commands)

    stats = json.loads(rounds[0]["sbx-audit"].output)["stats"]
    what = f"{stats['files']:,} files, {stats['bytes_scanned'] / 1e9:.2f} GB searched"
    return 0 if print_table(what, rounds, MOST_RATIO, MOST_MIB) else 1


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("usage: large_image.py BINARY ROOTFS.tar")
    sys.exit(main(sys.argv[1], Path(sys.argv[2])))
