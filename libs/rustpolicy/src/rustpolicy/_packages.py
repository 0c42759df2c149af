"""Walk the packages that cargo would load."""

import json

from rustpolicy import _scripts as scripts
from rustpolicy._layout import Layout
from rustpolicy._manifests import Package, dependencies, has_binary, judge_package
from rustpolicy._policy import Policy, Rule, Violation
from rustpolicy._steps import Outcome, Steps, cargo, refuse


def find_package(policy: Policy, layout: Layout) -> Steps[str | Outcome]:
    """Judge every package that cargo would load, and name the one with the binary."""
    name = policy.binary
    root = f"{layout.workspace}/Cargo.toml"
    pending, seen = [root], set()
    members: list[Package] = []
    while pending:
        if (manifest := pending.pop()) in seen:
            continue
        output = yield from cargo(scripts.metadata(layout, manifest))
        if output.exit_code:
            return Outcome(errors=output.stderr)
        metadata = json.loads(output.stdout)
        packages = [p for p in metadata["packages"] if manifest in (root, p["manifest_path"])]
        member = manifest == root
        violations = [v for p in packages for v in judge_package(policy, layout, p, member=member)]
        if member:
            members = packages
            if metadata["workspace_root"] != layout.workspace:
                detail = "Cargo.toml: its workspace has another root. Remove `package.workspace`."
                violations.append(Violation(Rule.OUTSIDE_WORKSPACE, detail))
        if violations:
            return refuse(violations)
        seen |= {manifest, *(package["manifest_path"] for package in packages)}
        pending += [
            f"{d['path']}/Cargo.toml" for p in packages for d in dependencies(p, member=member)
        ]
    owners = [str(package["id"]) for package in members if has_binary(package, name)]
    if len(owners) != 1:
        return Outcome(
            errors=f"The workspace has {len(owners) or 'no'} binary targets named `{name}`, and "
            f'needs one. In Cargo.toml, set `name = "{name}"` under [package] or [[bin]].'
        )
    return owners[0]
