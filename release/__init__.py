"""What `invoke release` and `invoke bump` do."""

from release._audit import audit_sandbox, audit_server
from release._bump import bump
from release._images import Bases, Images, build_images
from release._play import play_reference, server_container
from release._programs import ReleaseError
from release._release import release

__all__ = [
    "Bases",
    "Images",
    "ReleaseError",
    "audit_sandbox",
    "audit_server",
    "build_images",
    "bump",
    "play_reference",
    "release",
    "server_container",
]
