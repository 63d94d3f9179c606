"""Run programs outside the checkout, as a user would."""

import os
import subprocess

# Of all that the tests start, pip alone may pass the closed proxy, for the package index that it is configured with.
FOR_PIP = {"no_proxy": "*", "NO_PROXY": "*"}


def run(*command, cwd, status=0, **variables):
    """Returns what the program printed: its output, or for a failure, its errors."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | variables
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stderr if status else done.stdout
