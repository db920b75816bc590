"""MkDocs hooks: the README is the site's first page, and the files that pages link to come along."""

import re
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).resolve().parents[1]


def on_files(files, config):
    pages = "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))
    outside = {name: name for name in re.findall(r"\]\(\.\./([^)#]+)", pages)} | {"index.md": "README.md"}
    for name, source in outside.items():
        files.append(File.generated(config, name, abs_src_path=str(ROOT / source)))
    return files


def on_page_markdown(markdown, page, **_):
    return (
        re.sub(r"\]\((\.\./)?docs/", r"](\1", markdown)
        if page.file.generated_by
        else markdown.replace("](../", "](")
    )
