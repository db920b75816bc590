"""Bytes to text: the released encodings are read, and other alphabets are never garbled."""

import pytest

from wekaplugin import DataError, read_dataset
from wekaplugin.errors import DataWarning

WESTERN = ["é", "°C", "£ or ¥", "€€€€", "créée", "jäääär", "þýðing", "“été…”", "µg/m³"]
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
    with pytest.warns(DataWarning, match="line 2: not UTF-8, so read as Windows-1252"):
        assert labels(tmp_path / "a.csv", ("k,x\n" + f"{word},1\n" * 40).encode("cp1252")) == (word,)


@pytest.mark.parametrize(("encoding", "word"), OTHER.items())
def test_other_alphabets_ask_for_their_encoding(tmp_path, encoding, word):
    content = ("k,x\n" + "a,1\n" * 500 + f"{word},2\n").encode(encoding)
    with pytest.raises(DataError, match=r"line 502: .*-encoding"):
        labels(tmp_path / "a.csv", content)
    assert labels(tmp_path / "a.csv", content, encoding=encoding) == ("a", word)


def test_a_late_line_from_another_source(tmp_path, monkeypatch):
    monkeypatch.setattr("wekaplugin.data.text.BLOCK_BYTES", 1000)
    content = ("k,x\n" + "Łódź,1\n" * 900).encode() + "Zürich,2".encode("cp1252")
    with pytest.warns(DataWarning, match="line 902: not UTF-8"):
        assert labels(tmp_path / "a.csv", content) == ("Łódź", "Zürich")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("name", ["town", "имя"])
def test_wide_encodings(tmp_path, encoding, name):
    assert labels(tmp_path / "a.csv", (f"{name},x\r\n" + "Riga,1\r\n" * 9).encode(encoding)) == ("Riga",)
