import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def weka_home(tmp_path_factory):
    """Keep WEKA away from the user's own packages and settings."""
    os.environ["WEKA_HOME"] = str(tmp_path_factory.mktemp("wekafiles"))
