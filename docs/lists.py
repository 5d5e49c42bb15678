"""A hook of MkDocs, which fills two pages from the files that the program itself reads."""

from pathlib import Path
from urllib.parse import quote

import tomli

ROOT = Path(__file__).parents[1]


def scenarios() -> str:
    rows = ["| Name | Shows |", "|---|---|"]
    for path in sorted(ROOT.glob("scenarios/*.toml")):
        first_line = path.read_text(encoding="utf-8").splitlines()[0]
        rows.append(f"| `{path.stem}` | {first_line.removeprefix('# ')} |")
    return "\n".join(rows)


def references() -> str:
    text = (ROOT / "python/kickdrift/references.toml").read_text(encoding="utf-8")
    lines = []
    for _, entry in sorted(tomli.loads(text)["references"].items()):
        journal = entry["journal"]
        if "bibcode" in entry:
            journal = f"[{journal}](https://ui.adsabs.harvard.edu/abs/{quote(entry['bibcode'])})"
        lines.append(f"- {entry['authors']} ({entry['year']}), {journal}")
    return "\n".join(lines)


def on_page_markdown(markdown: str, **_: object) -> str:
    for mark, make in [("<!-- scenarios -->", scenarios), ("<!-- references -->", references)]:
        if mark in markdown:
            markdown = markdown.replace(mark, make())
    return markdown
