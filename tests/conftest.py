import json
from pathlib import Path

import pytest

# Graphs with answers computed by R's dagitty 0.3.4. The sample is every fifth of this project's 300
# random graphs. Most of the other files are other people's data, so they live outside.
SAMPLE = Path(__file__).parent / "graphs" / "dagitty_sample.json"
ANSWERS = Path(__file__).parents[2] / "shared" / "graphs"


@pytest.fixture(scope="session")
def dagitty_cases():
    def load(name):
        path = SAMPLE if name == "sample" else ANSWERS / f"{name}.json"
        if name != "sample" and not ANSWERS.is_dir():
            pytest.skip("dagitty's answers beyond the sample are not beside this checkout")
        return json.loads(path.read_text(encoding="utf-8"))

    return load
