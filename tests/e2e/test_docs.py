"""The manual's commands and code run, page by page, and its links and flags exist.

Blocks marked `sh` or `python` are run. Slow commands, and those that change the machine, are only parsed:
they are marked `console`.
"""

import re
import shlex
from importlib import import_module

import pytest

from tests.places import ROOT
from wekaplugin.cli.main import COMMANDS, main

PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    ROOT / "datasets" / "README.md",
    *sorted((ROOT / "docs").glob("*.md")),
]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^(?:\$ )?(?:python -m wekaplugin[. ]|wekaplugin )(.+)$", re.MULTILINE)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def blocks(page):
    return BLOCK.findall(page.read_text("utf-8"))


def commands(block):
    return [shlex.split(line, comments=True) for line in COMMAND.findall(block.replace("\\\n", ""))]


def command_of(name):
    return import_module(f"wekaplugin.cli.{name}.command").command()


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
@pytest.mark.filterwarnings("ignore::wekaplugin.DataWarning")
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    variables = {}
    for language, block in blocks(page):
        if language == "python":
            exec(compile(block, str(page), "exec"), variables)
        for words in commands(block):
            if language == "sh":
                assert main(words) == 0, words
            elif language == "console":
                command_of(words[0]).parse(words[1:])


@each_page
def test_links_lead_somewhere(page):
    text = BLOCK.sub("", page.read_text("utf-8"))
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", text):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@pytest.mark.parametrize("name", COMMANDS)
def test_every_flag_is_in_the_manual(name):
    words = set(re.findall(r"-[\w-]+", " ".join(page.read_text("utf-8") for page in PAGES)))
    assert {option.flag for section in command_of(name).sections.values() for option in section} <= words
