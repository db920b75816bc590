import subprocess
import sys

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


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no /dev")
def test_redirected_standard_output_keeps_all_its_text_in_order(tmp_path):
    script = "from wekaplugin.files import write_text; print(1); write_text('/dev/stdout', '2'); print(3)"
    with (tmp_path / "log").open("w") as log:
        subprocess.run([sys.executable, "-c", script], stdout=log, check=True)
    assert (tmp_path / "log").read_text() == "1\n23\n"


@pytest.mark.parametrize(
    ("name", "message"), [("absent/out.txt", "folder does not exist"), ("", "is a folder")]
)
def test_unwritable_paths_are_refused_in_advance(tmp_path, name, message):
    with pytest.raises(OptionError, match=message):
        check_writable(tmp_path / name)
