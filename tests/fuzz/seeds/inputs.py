"""Flags, policies, Dockerfiles, reports, and names that need escaping."""

import json
import re
from pathlib import Path

import yaml  # type: ignore[import]

from . import Seeds, seed
from .layers import CONFIG, LEAKY, PLAIN_CONFIG

ROOT = Path(__file__).parents[3]
FLAGS = [
    "--image a --platform=linux/arm64 --offline --timeout 1.5m --output sarif=a --fail-on high",
    "--image a --run --ready-log a --trigger b --watch 2s -- --network=a -d --rm --runtime runsc",
    "--pid 7 --allow *.a.test:1-3,10.0.0.0/8 --deny udp://[fd00::1]:53 --dns-canary a.test",
    "--all-containers --select label:a=b --interval 1h --format prometheus --no-memory",
    "--pcap a --local 10.0.0.0/8 --step network,privilege --require bytecode-only --user 1:2",
    "canary --listen [::]:7",
    "explain python-sorce",
    "summary a b --format html",
    "init --rootfs a",
]
DOCKERFILE = """\
# escape=\\
FROM a AS b
COPY <<-"END" /app/main.py
\tRUN a
\tEND
ENV API_KEY=a \\
    # a comment
    B=c
run rm /app/main.py
USER sandbox
CMD ["python3"]
"""
PLACE = {"path": "/a.py", "line": 1, "process": "a", "pid": 2, "region": "heap", "variable": "A"}
FINDING = {
    "rule": "python-source",
    "severity": "medium",
    "state": "new",
    "message": "a",
    "fingerprint": "ab" * 16,
    "members": ["cd" * 16],
    "locations": [PLACE],
}
REPORT = {
    "schema_version": 1,
    "verdict": "fail",
    "fail_on": "medium",
    "target": {"kind": "image", "name": "a", "id": "b", "namespace": "c", "pod": "d"},
    "audit": {"host": "a", "time": "2026-01-01T00:00:00Z"},
    "findings": [FINDING, FINDING | {"rule": "setuid-file", "severity": "high"}],
    "gaps": [{"reason": "a"}],
}
WAIVERS = """\
waivers:
  - &base {rule: setuid-file, reason: a, expires: 2020-02-29}
  - {<<: *base, rule: python-source, path: "/**/m*.py"}
  - {gap: damaged, reason: b}
"""


def seeds() -> Seeds:
    yield from (seed("f", flags.replace(" ", "\0")) for flags in FLAGS)

    policy = re.findall("```yaml\n(.*?)```", (ROOT / "docs/policy.md").read_text(), re.DOTALL)[0]
    as_json = json.dumps(yaml.safe_load(policy) | {"$schema": "\U0001f600"}, default=str)
    yield from (seed(b"p\0", text) for text in (policy, as_json, policy.encode("utf-16")))
    yield seed(b"p\0", WAIVERS, PLAIN_CONFIG, *LEAKY)
    yield seed(b"p\2", policy, PLAIN_CONFIG, *LEAKY)

    yield seed(b"d\2", DOCKERFILE, CONFIG, *LEAKY)
    yield seed(b"d\0", DOCKERFILE.replace("\n", "\r").encode("utf-16"))

    lines = f"{json.dumps(REPORT)}\n{json.dumps(REPORT | {'verdict': 'pass'})}\n"
    yield seed(b"b\0", lines)
    yield from (seed(b"b%c" % form, json.dumps(REPORT), PLAIN_CONFIG) for form in (0, 1, 4, 5))
    yield seed(b"s\0", lines + "a\n")
    yield seed(b"s\1", json.dumps(REPORT, indent=1))
    yield seed(b"s\2", lines.encode("utf-16"))
    yield seed("r", '\nsbx_audit_last_complete_sweep_timestamp_seconds{a="b"} 7\n', lines)

    yield seed(
        "e", "a\x1b[2J\u202e\u00e9\U0001f600<&\"'>`|[b](c) {0} www.a.test\n".encode() + b"\xff"
    )
    yield seed("g", "/a/./b//../c/d.py", "/a/**/[cd]?p*")
