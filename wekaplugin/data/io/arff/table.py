"""An ARFF file, with the changes of type that the user or a trained model asks for."""

from collections.abc import Iterator

from wekaplugin.data.io.arff.rows import RowReader
from wekaplugin.data.io.arff.syntax import read_header
from wekaplugin.data.io.retyping import retyped
from wekaplugin.data.io.source import Chunk, ReadingPlan
from wekaplugin.data.io.text import TextFile


class ArffTable:
    declares_types = True

    def __init__(self, file: TextFile) -> None:
        self._file = file
        self._header, self._blocks = read_header(file)
        self.source = file.name
        self.names = [attribute.name for attribute in self._header.attributes]

    @property
    def share_read(self) -> float:
        return self._file.share_read

    def chunks(self, plan: ReadingPlan) -> Iterator[Chunk]:
        for data in RowReader(self._header, self.source, plan.unused).chunks(self._blocks):
            yield Chunk(retyped(data, plan))
