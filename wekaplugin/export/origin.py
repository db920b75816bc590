"""What an export says of itself."""

from dataclasses import dataclass
from datetime import date

from wekaplugin import __version__


@dataclass(frozen=True)
class Origin:
    """`checksum` is the "sha256" of the model's saved file."""

    estimator: str
    checksum: str
    day: date

    @property
    def lines(self) -> list[str]:
        return [
            f"Exported on {self.day} by wekaplugin {__version__}, from a fitted {self.estimator}.",
            f"The model's checksum is {self.checksum}.",
        ]
