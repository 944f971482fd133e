#!/usr/bin/env python3
"""to_markdown.py PAGE: prints a page of the manual as Markdown, for reading on the web.

It starts from mandoc's HTML, because mandoc's own Markdown has no tables and no links,
and turns examples into quotations.
"""
import pathlib
import re
import subprocess
import sys
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring

BLOCKS = {"section", "div", "h1", "h2", "p", "pre", "dl", "ul", "table"}
STYLES = {"code": "`", "var": "*", "i": "*", "b": "**"}
MANUAL = pathlib.Path(__file__).parent


def words(text: str | None) -> str:
    return re.sub(r"\s+", " ", text or "")


def escaped(text: str | None) -> str:
    """An underscore inside a word means nothing to Markdown, so it can stay."""
    return re.sub(r"[\\`*<\[]|\b_|_\b", r"\\\g<0>", words(text))


def phrase(node: Element) -> str:
    """One element within a line."""
    text, sort = words("".join(node.itertext())), node.get("class")
    if sort == "Xr" and (MANUAL / node.get("href")).with_suffix("").exists():
        return f"[{text}]({node.get('href')})"
    if sort == "Sx":
        return f"[{text}](#{text.lower().replace(' ', '-')})"
    mark = "`" if sort == "Pa" else STYLES.get(node.tag)
    if not mark or not text.strip():
        return line(node)
    return mark + (text if mark == "`" else escaped(text)) + mark


def line(node: Element) -> str:
    return escaped(node.text) + "".join(phrase(child) + escaped(child.tail) for child in node)


def tidied(text: str) -> str:
    """Code needs no quotation marks around it."""
    return re.sub("‘(`[^`]*`)’", r"\1", words(text).strip())


def item(text: str) -> str:
    return "- " + re.sub(r"\n(?=.)", "\n  ", text)


def table(node: Element) -> str:
    rows = [[tidied(line(cell)).replace("|", r"\|") for cell in row] for row in node.iter("tr")]
    if node.get("class") == "Nm":  # a line of the synopsis
        return " ".join(rows[0])
    rows.insert(1, ["---"] * len(rows[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def block(node: Element) -> Iterator[str]:
    if node.tag in ("h1", "h2"):
        yield f"{'#' * (int(node.tag[1]) + 1)} {tidied(line(node))}"
    elif node.tag == "pre":
        yield "```\n" + "".join(node.itertext()).strip("\n") + "\n```"
    elif node.tag == "table":
        yield table(node)
    elif node.tag == "ul":
        yield "\n".join(item("\n\n".join(blocks(entry))) for entry in node)
    elif node.tag == "dl":
        for term, meaning in zip(node[::2], node[1::2]):
            yield item(tidied(line(term)) + "<br>\n" + "\n\n".join(blocks(meaning)))
    else:
        yield from blocks(node)


def blocks(node: Element) -> Iterator[str]:
    """The paragraphs, lists, tables and examples inside an element."""
    text = escaped(node.text)
    for child in node:
        if child.tag in BLOCKS:
            yield from filter(None, [tidied(text), *block(child)])
            text = ""
        else:
            text += phrase(child)
        text += escaped(child.tail)
    yield from filter(None, [tidied(text)])


def main() -> None:
    page = pathlib.Path(sys.argv[1])
    html = subprocess.run(["mandoc", "-Thtml", "-Ofragment,man=%N.%S.md", page], check=True,
                          capture_output=True).stdout
    body = fromstring(b"<page>" + html + b"</page>").find("*[@class='manual-text']")
    parts = [f"<!-- Made from {page.name} by `make markdown`. Edit that page, not this one. -->",
             f"# {page.stem}({page.suffix[1:]})", *blocks(body)]
    sys.stdout.buffer.write("\n\n".join(parts).encode() + b"\n")


if __name__ == "__main__":
    main()
