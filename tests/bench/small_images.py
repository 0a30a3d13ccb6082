"""Times audits of the base image and of a tiny one: small_images.py BINARY BASE-ROOTFS."""

import shutil
import sys
import tempfile
from pathlib import Path

import imagekit as kit
from gzip_images import auditing, inflating, make_image
from measuring import holds, print_rounds, ratios, run_rounds

ROUNDS = 15


def base(binary: str, image: Path, scratch: Path) -> bool:
    commands = {"igzip -t": inflating(image, scratch), "sbx-audit": auditing(binary, image)}
    print_rounds("The base image", rounds := run_rounds(commands, ROUNDS))
    return holds("Times igzip -t", ratios(rounds, "sbx-audit", "igzip -t"), 1.5)


def tiny(binary: str, path: Path) -> bool:
    busybox = Path(shutil.which("busybox") or sys.exit("This needs busybox.")).read_bytes()
    image = kit.Image([kit.tar([kit.file("bin/busybox", busybox)])], {"User": "1000:1000"})
    path.write_bytes(kit.archive(kit.docker_members(image)))
    commands = {"tar -tf": ["tar", "-tf", str(path)], "sbx-audit": [binary, "--image", str(path)]}
    print_rounds("A tiny image", rounds := run_rounds(commands, ROUNDS))
    more = [1000 * (runs["sbx-audit"].seconds - 4 * runs["tar -tf"].seconds) for runs in rounds]
    return holds("Milliseconds over 4 times tar -tf", more, 20)


def main(binary: str, rootfs: Path) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        met = base(binary, make_image(rootfs), Path(scratch))
        return 0 if met & tiny(binary, Path(scratch, "tiny.tar")) else 1


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("usage: small_images.py BINARY BASE-ROOTFS")
    sys.exit(main(sys.argv[1], Path(sys.argv[2])))
