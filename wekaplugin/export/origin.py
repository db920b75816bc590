"""What an export says of itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from wekaplugin import __version__


@dataclass(frozen=True)
class Origin:
    """`checksum` is the "sha256" of the model's saved file. `history` has its revisions."""

    estimator: str
    checksum: str
    day: date
    history: Sequence[str] = ()

    @property
    def lines(self) -> list[str]:
        return [
            f"Exported on {self.day} by wekaplugin {__version__}, from a fitted {self.estimator}.",
            f"The model's checksum is {self.checksum}.",
            *self.history,
        ]
