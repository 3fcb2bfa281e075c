"""Findings, for a person or a script."""

import json
from collections.abc import Sequence
from itertools import groupby

from attrs import asdict

from helix_actors.doctor.findings import Finding, Level

_MARKS = {Level.OK: "ok", Level.NOTE: "note", Level.FAILED: "FAILED"}


def is_healthy(findings: Sequence[Finding]) -> bool:
    return all(finding.level is not Level.FAILED for finding in findings)


def as_json(findings: Sequence[Finding]) -> str:
    checks = [asdict(finding) for finding in findings]
    return json.dumps({"healthy": is_healthy(findings), "checks": checks}, indent=2)


def as_text(findings: Sequence[Finding]) -> str:
    lines = []
    for seat, group in groupby(findings, lambda finding: finding.seat):
        lines.append(f"@{seat}" if seat else "Helix")
        for finding in group:
            account = f"[{finding.account}] " if finding.account else ""
            lines.append(f"  {_MARKS[finding.level]:7}{finding.check:14}{account}{finding.detail}")
        lines.append("")
    failed = sum(finding.level is Level.FAILED for finding in findings)
    return "\n".join([*lines, f"{failed} of {len(findings)} checks failed."])
