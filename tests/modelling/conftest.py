import sys

import pytest


@pytest.fixture
def zhrel(monkeypatch, capfd):
    """Runs the command line in this process, which spares each test the import of torch."""
    from zhrel.cli import main

    def run(*arguments, fails=False):
        monkeypatch.setattr(sys, "argv", ["zhrel", *map(str, arguments)])
        capfd.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        printed = capfd.readouterr()
        assert bool(stop.value.code) == fails, (stop.value.code, printed.err)
        return f"{printed.err}{stop.value.code}" if fails else printed

    return run


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path
