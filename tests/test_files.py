import os
import stat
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


on_posix = pytest.mark.skipif(os.name != "posix", reason="Windows has no modes, limits or such signals")


@on_posix
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666, 0o755])
def test_the_mode_is_kept_from_the_drafts_first_byte(tmp_path, mode):
    path = tmp_path / "model.json"
    path.touch()
    path.chmod(mode)
    with replacing(path):
        assert [stat.S_IMODE(each.stat().st_mode) for each in tmp_path.iterdir()] == [mode, mode]
    assert stat.S_IMODE(path.stat().st_mode) == mode


def test_a_read_only_file_is_refused(tmp_path):
    path = tmp_path / "model.json"
    path.write_text("old")
    path.chmod(0o444)
    with pytest.raises(OptionError, match=r"model\.json: it is read-only"):
        write_text(path, "new")
    assert path.read_text() == "old"


def test_a_long_name_in_another_alphabet_is_written(tmp_path):
    write_text(tmp_path / ("模" * 84), "text")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["text"]


@on_posix
def test_a_failed_write_names_its_file(tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))"
    script = f"from wekaplugin.files import write_text; {limit}; write_text('out.txt', 'x' * 99)"
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert result.stderr.endswith("File too large: 'out.txt'\n")
    assert list(tmp_path.iterdir()) == []
