"""Times --run on the hardened sample against its parts: whole_run.py BINARY BASE-ROOTFS."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measuring import ROUNDS, run_rounds

MOST_SECONDS = 3.0
SAMPLE = Path(__file__).parents[2] / "fixtures/hardened"
# The image's scan, and the engine's own start and removal.
PARTS = """
"$0" --image hardened
docker rm --force "$(docker run --detach --network none --env SESSION_TOKEN=x hardened)"
"""


def quietly(*command: str) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0


def compare(binary: str, base: str) -> bool:
    while not quietly("docker", "version"):
        time.sleep(0.2)
    build = ["docker", "build", "--network=none", "--build-arg=BASE=base", "--tag=hardened"]
    if not quietly("docker", "import", base, "base") or not quietly(*build, str(SAMPLE)):
        sys.exit("The sample could not be built.")

    rounds = run_rounds(
        {"parts": ["sh", "-ec", PARTS, binary], "run": [binary, "--image=hardened", "--run"]}
    )
    more = [runs["run"].seconds - runs["parts"].seconds for runs in rounds]
    floor = statistics.median(runs["parts"].seconds for runs in rounds)
    met = statistics.median(more) <= MOST_SECONDS and b"No finding fails" in rounds[0]["run"].output
    print(f"\n--run on the hardened sample; {ROUNDS} rounds\n")
    print(f"The image's scan, and Docker's start and removal: {floor:.2f} s")
    print(f"--run takes {statistics.median(more):.2f} s more ({min(more):.2f} to {max(more):.2f})")
    print(f"\nWithin {MOST_SECONDS:g} s more: {'yes' if met else 'NO'}")
    return met


def main(binary: str, base: str) -> int:
    if not os.environ.get("SBX_ISOLATED"):
        sys.exit("This needs root, and the namespaces of tests/isolate.")

    with tempfile.TemporaryDirectory() as folder:
        for place in filter(os.path.isdir, [folder, "/run", "/etc/docker"]):
            subprocess.run(["mount", "-t", "tmpfs", "none", place], check=True)
        address = f"unix://{folder}/docker.sock"
        os.environ.update(PATH="/usr/sbin:/usr/bin:/sbin:/bin", DOCKER_HOST=address)
        os.environ.update(DOCKER_CONFIG=f"{folder}/client", DOCKER_BUILDKIT="0")
        command = ["dockerd", f"--data-root={folder}/data", f"--host={address}", "--bridge=none"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as daemon:
            try:
                return 0 if compare(binary, base) else 1
            finally:
                daemon.terminate()
                daemon.wait()
                quietly("umount", "--lazy", folder)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("usage: whole_run.py BINARY BASE-ROOTFS")
    sys.exit(main(*sys.argv[1:]))
