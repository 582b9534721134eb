import os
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
