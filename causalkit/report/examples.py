"""Two worked questions, as files to try the command on."""

from pathlib import Path

import polars as pl

from causalkit._files import write_file
from causalkit.dags import from_dagitty, observed
from causalkit.data import load_customers, load_nhefs

NORTHMART = """\
dag {
email [exposure]
post_orders [outcome]
intensity [latent]
loyalty -> { intensity email }
intensity -> { email pre_orders post_orders }
email -> post_orders
}
"""

# How the 1971 measurements cause one another is left open, by giving them one latent cause.
NHEFS = """\
dag {
qsmk [exposure]
wt82_71 [outcome]
life_before_1971 [latent]
life_before_1971 -> { sex race age education smokeintensity smokeyrs exercise active wt71 }
{ sex race age education smokeintensity smokeyrs exercise active wt71 } -> { qsmk wt82_71 }
qsmk -> wt82_71
}
"""

# Words for the study's codes, from its codebook, so that a CSV file keeps them as labels.
NHEFS_CODES = {
    "sex": {"0": "male", "1": "female"},
    "race": {"0": "white", "1": "black or other"},
    "education": {
        "1": "grade 8 or less",
        "2": "some high school",
        "3": "high school",
        "4": "some college",
        "5": "college or more",
    },
    "exercise": {"0": "much", "1": "moderate", "2": "little or none"},
    "active": {"0": "very", "1": "moderately", "2": "inactive"},
}


def write_example(name: str, folder: Path) -> list[Path]:
    """Write NAME.dag and NAME.csv, and return their paths. No edited file is overwritten."""
    if name == "northmart":
        text, table = NORTHMART, load_customers().rename({"is_loyalty": "loyalty"})
    else:
        words = [pl.col(c).cast(pl.String).replace_strict(NHEFS_CODES[c]) for c in NHEFS_CODES]
        text, table = NHEFS, load_nhefs().with_columns(words)
    measured = observed(from_dagitty(text))
    table = table.select(column for column in table.columns if column in measured)
    files = {
        folder / f"{name}.dag": text.encode(),
        folder / f"{name}.csv": table.write_csv().encode(),
    }
    for path, content in files.items():
        if path.exists() and path.read_bytes() != content:
            raise ValueError(f"{path} exists and differs; move it, or choose another folder.")
    for path, content in files.items():
        write_file(path, content)
    return list(files)
