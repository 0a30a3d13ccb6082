"""Audits a sandbox through its own code-execution API: submit.py URL FOLDER [OPTION...]

FOLDER is build/portable, and the options are sbx-audit's. Only `execute` knows the API: this one
speaks to fixtures/hardened. It exits as the audit does.
"""

import base64
import io
import json
import os
import sys
import tarfile
import urllib.request

PIECE = 700_000  # in base64, it fits a job of 1 MiB

AUDIT = """
import json, os, shutil, subprocess, tarfile
with tarfile.open("sbx-audit.tgz") as archive:
    archive.extractall()
os.remove("sbx-audit.tgz")
done = subprocess.run(["sbx-audit/sbx-audit", "--self", *{options!r}], capture_output=True)
shutil.rmtree("sbx-audit")
print(json.dumps([done.returncode, done.stdout.decode(), done.stderr.decode()]))
"""


def execute(url: str, code: str) -> str:
    """Runs Python code as a job, and gives what it printed."""
    headers = {"Authorization": f"Bearer {os.environ['SESSION_TOKEN']}"}
    with urllib.request.urlopen(urllib.request.Request(url, code.encode(), headers)) as reply:
        return str(reply.read().decode())


def main(url: str, folder: str, *options: str) -> int:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=3) as archive:
        archive.add(folder, "sbx-audit")

    packed.seek(0)
    mode = "wb"
    while piece := base64.b64encode(packed.read(PIECE)):
        write = f"open('sbx-audit.tgz', {mode!r}).write(base64.b64decode({piece!r}))"
        execute(url, f"import base64; {write}")
        mode = "ab"

    status, report, errors = json.loads(
        execute(url, AUDIT.format(options=options)).splitlines()[-1]
    )
    sys.stdout.write(report)
    sys.stderr.write(errors)
    return int(status)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    try:
        sys.exit(main(*sys.argv[1:]))
    except (OSError, ValueError, KeyError, IndexError) as error:  # 1 would mean a finding
        print(f"submit.py: the audit did not run: {error!r}", file=sys.stderr)
        sys.exit(2)
