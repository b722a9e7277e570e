"""A report as plain text."""

from textwrap import fill

from causalkit.report.document import Block, Bullets, Image, Report, Table

WIDTH = 88


def as_text(report: Report) -> str:
    parts = [_heading(report.title, "="), *map(_wrapped, report.headline)]
    for number, section in enumerate(report.sections, 1):
        parts.append(_heading(f"{number}. {section.title}", "-"))
        parts += map(_block, section.blocks)
    return "\n\n".join(filter(None, parts))


def _heading(text: str, rule: str) -> str:
    return f"{text}\n{rule * min(len(text), WIDTH)}"


def _block(block: Block) -> str:
    match block:
        case Bullets(items):
            return "\n".join(_wrapped(item, "  - ") for item in items)
        case Table():
            return _table(block)
        case Image():
            return ""
    return _wrapped(block)


def _wrapped(text: str, lead: str = "") -> str:
    return fill(
        text,
        WIDTH,
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _table(table: Table) -> str:
    rows = [table.header, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    sides = [">" if i in table.numeric else "<" for i in range(len(widths))]
    line = "".join(f"  {{:{side}{width}}}" for side, width in zip(sides, widths, strict=True))
    return "\n".join(line.format(*row).rstrip() for row in rows)
