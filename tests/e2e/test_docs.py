"""The manual and the binary agree."""

import re

from support import FORMATS, ROOT, image, sbx

DOCS = ROOT / "docs"


def listed_rules():
    """Each rule's severity, and whether this version checks it."""
    rows = re.findall(
        r"^([ *]) ([a-z-]+) +(info|low|medium|high|critical) ", sbx("rules").out, re.M
    )
    return {rule: (severity, mark == " ") for mark, rule, severity in rows}


def test_rules_lists_what_a_report_checks(audit):
    got = audit(image())
    assert list(listed_rules()) == [check["rule"] for check in got["checks"]]
    for rule, (_, checked) in listed_rules().items():
        assert got.status(rule) in (("pass", "skipped") if checked else ("skipped",))


def test_each_checked_rule_has_a_page_that_explain_prints():
    checked = {rule for rule, (_, is_checked) in listed_rules().items() if is_checked}
    assert {page.stem for page in (DOCS / "rules").glob("*.md")} == checked
    for rule in checked:
        page, shown = (DOCS / f"rules/{rule}.md").read_text(), sbx("explain", rule).out
        assert page.startswith(f"# {rule}\n") and "\nFix:\n" in shown
        assert page.splitlines()[2] in shown and "```" not in shown


def test_the_manual_has_each_rule_with_its_severity_and_each_option():
    manual = (DOCS / "usage.md").read_text()
    for rule, (severity, checked) in listed_rules().items():
        assert (
            f"[`{rule}`](rules/{rule}.md) | {severity} |" in manual
            if checked
            else f"`{rule}`" in manual
        )
    for option in re.findall(r"^  (--[a-z-]+)", sbx("--help").out, re.M):
        assert f"| `{option}" in manual


def test_the_manuals_policy_is_valid(audit):
    [example] = re.findall(r"```yaml\n(.*?)```", (DOCS / "policy.md").read_text(), re.S)
    assert audit(image(), policy=example).code == 0


def test_the_count_of_formats_is_right():
    assert f"{len(FORMATS)} formats" in (DOCS / "secrets.md").read_text()


def test_every_link_leads_somewhere():
    for page in [ROOT / "README.md", *DOCS.rglob("*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
