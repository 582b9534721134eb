import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpora():
    folder = Path(os.environ.get("ZHREL_CORPORA", Path(__file__).resolve().parents[2] / "shared" / "corpora"))
    if not folder.is_dir():
        pytest.skip("needs the public corpora: set ZHREL_CORPORA to their folder")
    return folder


@pytest.fixture(scope="session")
def extractor():
    from zhrel import Extractor

    return Extractor()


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
