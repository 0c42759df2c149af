"""The sandbox images of the last release, which hosted sandboxes use unless told otherwise."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from rustgrader import Settings, SetupError

FILE = Path(__file__).with_name("pins.json")


def write(images: Mapping[str, str], owner: str) -> None:
    """`owner` is an OpenReward account. Without one, the last is kept."""
    owner = owner or json.loads(FILE.read_bytes())["owner"]
    FILE.write_text(json.dumps({"format": 1, "owner": owner, "images": images}, indent=2) + "\n")


def with_pins(environment: str, chosen: Settings) -> Settings:
    if chosen.sandbox != "openreward":
        return chosen
    pins = json.loads(FILE.read_bytes())
    image = chosen.image or pins["images"].get(environment)
    if not image:
        raise SetupError("no sandbox image is pinned: run `invoke release`, or pass --image")
    hosted_as = {"environment": f"{pins['owner']}/{environment}"} if pins["owner"] else {}
    return replace(chosen, image=image, sandbox_options={**hosted_as, **chosen.sandbox_options})
