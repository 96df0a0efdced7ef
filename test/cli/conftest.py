import sys

import pytest

from ros2_skaa.cli.main import main


@pytest.fixture
def skaa(monkeypatch, capsys, tmp_path):
    """Runs the command in a scratch folder, and returns its exit status or message, and output."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["skaa", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, capsys.readouterr()

    return run
