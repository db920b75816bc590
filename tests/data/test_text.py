"""Bytes to text: the released encodings are read, and no other in silence."""

import pytest

from wekaplugin import DataError, read_dataset
from wekaplugin.errors import DataWarning

WESTERN = ["é", "°C", "£ net", "€€€€", "créée", "jäääär", "þýðing", "“été…”", "µg/m³"]
OTHER = {
    "cp1251": "Москва",
    "koi8_r": "Москва",
    "cp866": "Москва",
    "cp1253": "Αθήνα",
    "cp1255": "ירושלים",
    "cp1256": "القاهرة",
    "cp874": "กรุงเทพ",
    "shift_jis": "東京都",
    "gbk": "北京市",
    "euc_kr": "서울",
}


def labels(path, content, **options):
    path.write_bytes(content)
    return read_dataset(path, **options).attributes[0].labels


@pytest.mark.parametrize("word", WESTERN)
def test_western_words_are_read_with_a_notice(tmp_path, word):
    with pytest.warns(DataWarning, match="not UTF-8, so read as Windows-1252"):
        assert labels(tmp_path / "a.csv", ("k,x\n" + f"{word},1\n" * 40).encode("cp1252")) == (word,)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("encoding", "word"), OTHER.items())
def test_other_alphabets_ask_for_their_encoding(tmp_path, encoding, word):
    content = ("k,x\n" + "a,1\n" * 500 + f"{word},2\n").encode(encoding)
    with pytest.raises((DataError, DataWarning), match="-encoding") as raised:
        labels(tmp_path / "a.csv", content)
    assert raised.type is DataError or encoding != "cp1251"
    assert labels(tmp_path / "a.csv", content, encoding=encoding) == ("a", word)


@pytest.mark.filterwarnings("ignore:.*read as Windows-1252")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-32"])
@pytest.mark.parametrize("rows", range(246, 252))
def test_the_first_accent_may_be_on_the_last_line_and_across_blocks(tmp_path, monkeypatch, encoding, rows):
    monkeypatch.setattr("wekaplugin.data.io.text.BLOCK_BYTES", 1000)
    for word in ("Zürich", "Malmö", "Besançon"):
        assert labels(tmp_path / "a.csv", ("k,x\n" + "a,1\n" * rows + f"{word},2").encode(encoding)) == (
            "a",
            word,
        )


def test_a_file_that_mixes_encodings_is_refused_at_the_line(tmp_path, monkeypatch):
    monkeypatch.setattr("wekaplugin.data.io.text.BLOCK_BYTES", 1000)
    content = ("k,x\n" + "Łódź,1\n" * 900).encode() + "Zürich,2".encode("cp1252")
    with pytest.raises(DataError, match="line 902: the text is not valid utf-8"):
        labels(tmp_path / "a.csv", content)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("name", ["town", "имя"])
def test_wide_encodings(tmp_path, encoding, name):
    assert labels(tmp_path / "a.csv", (f"{name},x\r\n" + "Riga,1\r\n" * 9).encode(encoding)) == ("Riga",)
