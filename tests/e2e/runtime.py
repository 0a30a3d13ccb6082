"""An OCI runtime for the tests' Docker, in front of runc: runtime.py grant|refuse ARGUMENT...

Docker 20.10 asks a privileged exec for every capability that it knows, and so fails on a machine
that lacks one. `grant` asks only for those that there are. `refuse` fails on every machine.
"""

import json
import os
import sys
from pathlib import Path

OFTEN_LACKING = {
    24: "CAP_SYS_RESOURCE",
    16: "CAP_SYS_MODULE",
    17: "CAP_SYS_RAWIO",
    25: "CAP_SYS_TIME",
}

mode, *arguments = sys.argv[1:]
if "exec" in arguments:
    path = Path(arguments[arguments.index("--process") + 1])
    process = json.loads(path.read_text())
    if mode == "refuse" and "CAP_SYS_ADMIN" in process["capabilities"]["bounding"]:
        sys.exit("a privileged exec is refused")
    held = int(Path("/proc/self/status").read_text().split("CapBnd:")[1].split()[0], 16)
    lacking = {name for number, name in OFTEN_LACKING.items() if not held >> number & 1}
    for kind, names in process["capabilities"].items():
        process["capabilities"][kind] = [name for name in names if name not in lacking]
    path.write_text(json.dumps(process))
os.execvp("runc", ["runc", *arguments])
