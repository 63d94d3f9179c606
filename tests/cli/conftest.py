import sys

import pytest

from tessvet.cli import main


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Runs `tessvet` in this process, and gives its exit status and all that it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["tessvet", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, "".join(capsys.readouterr())

    return run
