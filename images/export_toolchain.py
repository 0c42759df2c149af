"""Copy what a sandbox needs of this system into a folder, less the runner and the inputs."""

import sys
from pathlib import Path

import envsandbox
from rustgrader._toolchain import host_contents

# Each environment's image adds its own runner. `true` holds its place in the list.
envsandbox.export(host_contents("true", {}), Path(sys.argv[1]))
