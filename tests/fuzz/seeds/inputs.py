"""Flags, policies, Dockerfiles, reports, and names that need escaping."""

import json
import re
from pathlib import Path

import yaml  # type: ignore[import]

from . import Seeds, seed
from .layers import CONFIG, LEAKY, PLAIN_CONFIG

ROOT = Path(__file__).parents[3]
FLAGS = [
    "--image a --platform=linux/arm64 --offline --output sarif=a --fail-on high --timeout 90",
    "--image a --registry-ca a --registry-timeout 1.5 --plain-http --cache a --cache-size 9",
    "--image a --policy a --baseline b --dockerfile c --jobs 2 --dry-run",
    "--image a --run --ready-log a --trigger b --watch 2 -- --network=a -d --rm --runtime runsc",
    "--image a --run --ready-cmd a --ready-timeout 3",
    "--pid 7 --allow *.a.test --allow 10.0.0.0/8 --dns-canary a.test --probe-timeout 1",
    "--self --deny udp://[fd00::1]:53 --deny a.test:22,443 --deny https://u:p@a.test/b --memory",
    "--container a --user 1:2 --require bytecode-only --no-memory",
    "--all-containers --select label:a=b --interval 3600 --format prometheus",
    "--pcap a --local 10.0.0.0/8 --step network",
    "canary --listen [::]:7",
    "explain python-sorce",
    "summary a b --format html",
    "init --rootfs a",
    "sumary --imag",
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
OTHER = {"kind": "container", "name": "b", "image": "c"}
WAIVERS = """\
waivers:
  - &base {rule: setuid-file, reason: a, expires: 2020-02-29}
  - {<<: *base, rule: python-source, path: "/**/m*.py"}
  - {gap: damaged, reason: b}
  - {rule: secret-in-file, variable: "K*", reason: c}
  - {rule: secret-in-environ, process: "py*", destination: "*:443", reason: d}
  - {fingerprint: "%s", reason: e}
""" % (
    "ab" * 16
)


def seeds() -> Seeds:
    yield from (seed("f", flags.replace(" ", "\0")) for flags in FLAGS)

    policy = re.findall("```yaml\n(.*?)```", (ROOT / "docs/policy.md").read_text(), re.DOTALL)[0]
    as_json = json.dumps(yaml.safe_load(policy) | {"$schema": "\U0001f600"}, default=str)
    yield from (seed(b"p\0", text) for text in (policy, as_json, policy.encode("utf-16")))
    yield from (seed(b"p%c" % form, WAIVERS, PLAIN_CONFIG, *LEAKY) for form in (0, 1, 5))
    yield seed(b"p\2", policy, PLAIN_CONFIG, *LEAKY)

    yield seed(b"d\2", DOCKERFILE, CONFIG, *LEAKY)
    yield seed(b"d\0", DOCKERFILE.replace("\n", "\r").encode("utf-16"))

    lines = f"{json.dumps(REPORT)}\n{json.dumps(REPORT | {'verdict': 'pass', 'target': OTHER})}\n"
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
