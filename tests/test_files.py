import pytest

from wekaplugin.errors import OptionError
from wekaplugin.files import check_writable, replacing, write_text


def test_an_interrupted_write_keeps_the_old_file_and_leaves_no_draft(tmp_path):
    path = tmp_path / "out.txt"
    write_text(path, "old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as stream:
        stream.write("new")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_link_is_written_through(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    write_text(tmp_path / "link", "text")
    assert (tmp_path / "real").read_text() == "text"


@pytest.mark.parametrize(
    ("name", "message"), [("absent/out.txt", "folder does not exist"), ("", "is a folder")]
)
def test_unwritable_paths_are_refused_in_advance(tmp_path, name, message):
    with pytest.raises(OptionError, match=message):
        check_writable(tmp_path / name)
