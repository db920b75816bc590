"""Our Levels less those of Khiops 11.0.1, whose search is less thorough, on seven rows in ten.

python benchmarks/snb_levels.py DATA/classification
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from wekaplugin import SNBClassifier, read_dataset

for name, theirs in pd.read_csv(Path(__file__).with_name("khiops-levels.csv")).groupby("dataset"):
    data = read_dataset(next(Path(sys.argv[1]).glob(f"{name}.arff*"), f"{name}.arff"))
    X, y = data.take(np.flatnonzero(~np.isin(np.arange(len(data)) % 10, (0, 3, 7)))).separate()
    for prior, column in [("refined", "level"), ("classic", "classic_level")]:
        surplus = SNBClassifier(prior=prior).fit(X, y).levels_ - theirs[column]
        print(f"{name}, {prior}: least {surplus.min():+.1e}, median {surplus.median():+.1e}")
