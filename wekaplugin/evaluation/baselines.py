"""WEKA's own schemes that ours are compared with, as configurations."""

import re
from dataclasses import dataclass
from typing import Any

from wekaplugin.data.dataset import Dataset
from wekaplugin.evaluation.configurations import Configuration, Fitted, Groups, WekaConfiguration
from wekaplugin.schemes.registry import Baseline


@dataclass(frozen=True)
class TunedGaussianProcess(WekaConfiguration):
    """With `exact`, WEKA itself searches the grid, as in the paper."""

    exact: bool = False

    def fit(self, train: Dataset, target: int, seed: int | None, slots: int, groups: Groups = None) -> Fitted:
        from wekaplugin.bridge.client.gaussian_process import tuned_gaussian_process

        return tuned_gaussian_process(train, target, exact=self.exact, seed=1)

    def settings(self) -> dict[str, Any]:
        return {"exact": self.exact}

    @property
    def cost(self) -> float:
        return 300 if self.exact else 5

    def common_note(self, note: str) -> str:
        return re.sub(r"^gamma[^;]*(; )?", "", note)


def configuration_of(baseline: Baseline, *, paper: bool) -> Configuration:
    if baseline.is_tuned:
        return TunedGaussianProcess(baseline.name, baseline.name, exact=paper)
    return WekaConfiguration(baseline.name, baseline.weka_class, uses_every_attribute=True)
