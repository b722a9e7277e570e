import json
from pathlib import Path

import pytest

# Graphs with answers computed by dagitty. They are other people's data, so they live outside.
ANSWERS = Path(__file__).parents[2] / "shared" / "graphs"


@pytest.fixture(scope="session")
def dagitty_cases():
    def load(name):
        if not ANSWERS.is_dir():
            pytest.skip("dagitty's reference answers are not beside this checkout")
        return json.loads((ANSWERS / f"{name}.json").read_text(encoding="utf-8"))

    return load
