"""The command line and the policy."""

import json
import re

import pytest
from imagekit import file, folder, symlink
from support import SITE, distribution, dpkg_package, fill, image, report, sbx, token

MIXED = image(
    [file("app/main.py"), file("key", token())] + dpkg_package("su", file("bin/su", mode=0o4755))
)
STEPS = ["bytecode-only", "privilege-drop", "environment-stripping", "network-confinement"]


@pytest.mark.parametrize(
    "level, failing",
    [
        ("info", STEPS[:3]),
        ("low", STEPS[:3]),
        ("medium", [STEPS[0], STEPS[2]]),
        ("HIGH", [STEPS[2]]),
        ("critical", []),
        ("never", []),
    ],
)
def test_fail_on_decides_what_gates_and_hides_nothing(level, failing, audit):
    got = audit(MIXED, "--fail-on", level)
    assert [step for step in STEPS if got["checklist"][step] == "fail"] == failing
    assert (got.code, len(got["findings"])) == (1 if failing else 0, 3)


def test_step_leaves_the_other_steps_unchecked(audit):
    got = audit(MIXED, "--step", "bytecode-only", "--step", "privilege-drop")
    assert got.rules == {"python-source", "setuid-file"}
    assert (got["checklist"][STEPS[2]], got.status("secret-in-file")) == ("skipped", "skipped")


def test_names_are_redacted_even_when_secrets_are_not_asked_for(audit):
    got = audit(image([file(f"{token()}.py")]), "--step", "bytecode-only")
    assert re.fullmatch(r"/\[redacted-[0-9a-f]{8}\]\.py", got.paths("python-source")[0])


@pytest.mark.parametrize(
    "arguments, unknown",
    [
        (["--require", "network-confinement"], 6),
        (["--require", "root-uid", "--require", "capabilities"], 2),
        (["--require", "bytecode-only"], 0),
        (["--require", "python-source", "--step", "privilege-drop"], 1),
    ],
)
def test_a_required_check_cannot_be_skipped(arguments, unknown, audit):
    got = audit(image(), *arguments)
    rules = [check["rule"] for check in got["checks"] if check["status"] == "unknown"]
    assert (got.code, len(rules)) == (3 if unknown else 0, unknown)
    assert [rule for gap in got["gaps"] for rule in gap["rules"]] == rules


@pytest.mark.parametrize(
    "arguments, expected",
    [
        ("", "nothing to audit"),
        ("foo", "use --image foo"),
        ("--image", "--image needs a value"),
        ("--image= --offline", "--image needs a value"),
        ("--image --format json", "--image needs a value"),
        ("--image a --rootfs b", "one at a time"),
        ("--imag a", "the nearest is --image"),
        ("--image a --offline=1", "takes no value"),
        ("--image a --format xml", "xml is not a format"),
        ("--image a --output a.json", "FORMAT=FILE"),
        ("--image a --output json=a --output sarif=a", "named twice"),
        ("--image a --fail-on severe", "severe is not info, low"),
        ("--image a --step bytecode", "did you mean bytecode-only?"),
        ("--image a --require root-iud", "did you mean root-uid?"),
        ("--image a --timeout 0", "seconds above 0"),
        ("--image a --timeout 5m", "seconds above 0"),
        ("--image a --user 1:2:3", "NAME or UID[:GID]"),
        ("--image a --platform amd64", "OS/ARCH"),
        ("--rootfs a --platform linux/amd64", "goes with --image alone"),
        ("--image a --policy absent.yaml", "cannot read the policy absent.yaml"),
        ("explain", "needs a rule"),
        ("explain source-in-layers", "did you mean source-in-layer?"),
        ("rules --image a", "takes no further"),
    ],
)
def test_bad_usage_names_the_cause(arguments, expected):
    assert expected in sbx(*arguments.split()).error


def test_help_fits_a_screen_and_version_matches_the_report(audit):
    lines = sbx("--help").out.splitlines()
    assert len(lines) <= 30 and max(map(len, lines)) <= 80
    assert sbx("--version").out == f"sbx-audit {audit(image())['tool']['version']}\n"


ACME = "acme_" + fill("{32:hex}")
GOVERNED = image(
    [file("app/main.py"), file("workspace/a.py", token()), file("conf", f"{ACME} x")]
    + distribution("my_framework", {"framework/__init__.py": ""})
    + distribution("six", {"six.py": ""}),
    Env=["TENANT_CREDENTIAL=abcd1234", "SESSION_ID=1"],
)
POLICY = """\
version: 1
fail_on: high
require: [bytecode-only]
workload:
  user: "7:8"
source:
  scope: first-party
  packages: [My-Framework]
  workspace: [/workspace/]
secrets:
  names: [TENANT_CREDENTIAL]
  patterns: [{id: acme-token, regex: 'acme_[a-z0-9]{32}'}]
rules:
  session-variable: off
  python-source: critical
"""


def test_every_policy_key_takes_effect(audit):
    got = audit(GOVERNED, policy=POLICY)
    assert [(f["rule"], f["severity"], f["message"]) for f in got["findings"]] == [
        ("python-source", "critical", "2 Python source files remain"),
        ("secret-in-config", "high", "secret TENANT_CREDENTIAL in the image's config"),
        ("secret-in-file", "high", "acme-token in a file"),
    ]
    assert got.paths("python-source") == ["/app/main.py", f"/{SITE}/framework/__init__.py"]
    assert (got["fail_on"], got["workload"]["uid"], got.status("session-variable")) == (
        "high",
        7,
        "skipped",
    )
    assert "workspace" not in got.text and ACME not in got.text


def test_scope_all_counts_every_source_file(audit):
    assert f"/{SITE}/six.py" in audit(GOVERNED, policy="source: {scope: all}").paths(
        "python-source"
    )


def test_a_target_cannot_widen_its_workspace_with_a_symlink(audit):
    built = image([folder("app"), file("app/main.py"), symlink("workspace", "/app")])
    assert audit(built, policy="source: {workspace: /workspace}").paths("python-source") == [
        "/app/main.py"
    ]


def test_flags_override_the_policy_and_add_to_its_lists(audit):
    policy = "fail_on: never\nrequire: root-uid\nworkload: {user: '7:8'}\n"
    got = audit(
        MIXED, "--fail-on", "high", "--user", "9:9", "--require", "capabilities", policy=policy
    )
    assert (got.code, got["workload"]["uid"]) == (1, 9)
    assert got["gaps"][0]["rules"] == ["root-uid", "capabilities"]


AS_JSON = {
    "version": "1",
    "fail_on": "HIGH",
    "require": "bytecode-only",
    "workload": {"user": "7:8"},
    "source": {"packages": "framework", "workspace": "/workspace"},
    "secrets": {
        "names": "TENANT_CREDENTIAL",
        "patterns": {"id": "acme-token", "regex": "acme_[a-z0-9]{32}"},
    },
    "rules": {"session-variable": False, "python-source": "Critical"},
}
SAVED = {
    "byte-order mark and CRLF": POLICY.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": POLICY.encode("utf-16"),
    "document markers": f"# ours\n---\n{POLICY}...\n".encode(),
    "anchors": POLICY.replace("workload:\n", "workload:\n  <<: &who\n  ").encode(),
    "JSON": json.dumps(AS_JSON).encode(),
    "JSON with tabs": json.dumps(AS_JSON, indent="\t").encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_policy_reads_the_same_however_it_was_saved(form, audit, save):
    assert (
        audit(GOVERNED, "--policy", save(SAVED[form]))["findings"]
        == audit(GOVERNED, policy=POLICY)["findings"]
    )


@pytest.mark.parametrize(
    "text, expected",
    [
        (
            b"version: 1\nfail-on: high",
            "line 2: unknown key fail-on; the nearest known key is fail_on",
        ),
        (
            b"source:\n  pakages: [a]",
            "line 2: unknown key pakages; the nearest known key is packages",
        ),
        (b"\n", "it is empty"),
        (b"version: 2", "line 1: version must be 1"),
        (b"fail_on: [high]", "line 1: fail_on must be a single value"),
        (b"fail_on: high\nfail_on: low", "line 2: this key is on line 1 already"),
        (b"rules:\n  root-rout: off", "line 2: root-rout is not a rule; did you mean root-route?"),
        (b"rules:\n  root-route: on", "line 2: root-route must be off, info"),
        (b"require: [network]", "line 1: network is not a step or a rule"),
        (b"source: {workspace: /}", "line 1: a workspace must be the absolute path"),
        (b"secrets:\n  names: A, B", "line 2: a name has only letters"),
        (b"secrets:\n  patterns: [{id: a}]", "line 2: a pattern needs an id and a regex"),
        (
            b"secrets:\n  patterns:\n  - id: a\n    regex: '(x'",
            "line 4: the pattern cannot be used",
        ),
        (b"secrets: {patterns: [{id: a, regex: 'x*'}]}", "line 1: the pattern cannot be used"),
        (b"source:\n\tscope: all", "line 2: YAML is indented with spaces"),
        (b"version: 1\n# caf\xe9\n", "line 2: "),
        (b"version: 1\n---\nversion: 1", "line 3: a second document"),
        (b"- version", "line 1: the policy must be a map"),
        (b"a: " + b"[" * 100, "line 1: nested too deeply"),
    ],
)
def test_a_bad_policy_names_its_line_and_the_cause(text, expected, save):
    path = save(text, ".yaml")
    assert f"{path}: {expected}" in sbx("--image", save(image()), "--policy", path).error


def test_no_policy_is_loaded_unasked(save, tmp_path):
    names = ["sbx-audit.yaml", ".sbx-audit.yaml", "policy.yaml"]
    for name in names:
        (tmp_path / name).write_text("fail_on: never")
    built = image([file("a.py"), *(file(name, "fail_on: never") for name in names)])
    assert report("--image", save(built), cwd=tmp_path).code == 1
