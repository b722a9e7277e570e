"""The least that makes an .xlsx file, so that tests need no library to write one."""

from xml.sax.saxutils import escape
from zipfile import ZipFile

SPEC = "http://schemas.openxmlformats.org"
MAIN = f'xmlns="{SPEC}/spreadsheetml/2006/main"'
LINK = f"{SPEC}/officeDocument/2006/relationships"


def write_xlsx(path, dimension=None, **sheets):
    """`dimension` is the tag by which each sheet states its size, in place of the true one."""
    with ZipFile(path, "w") as book:
        tabs = "".join(
            f'<sheet name="{name}" sheetId="{i}" r:id="{name}"/>'
            for i, name in enumerate(sheets, 1)
        )
        book.writestr("_rels/.rels", _links("officeDocument", {"book": "xl/workbook.xml"}))
        book.writestr(
            "xl/workbook.xml",
            f'<workbook {MAIN} xmlns:r="{LINK}"><sheets>{tabs}</sheets></workbook>',
        )
        targets = {name: f"worksheets/{name}.xml" for name in sheets}
        book.writestr("xl/_rels/workbook.xml.rels", _links("worksheet", targets))
        for name, rows in sheets.items():
            body = "".join(_row(i, row) for i, row in _numbered(rows))
            size = _dimension(rows) if dimension is None else dimension
            sheet = f"<worksheet {MAIN}>{size}<sheetData>{body}</sheetData></worksheet>"
            book.writestr(f"xl/{targets[name]}", sheet)
    return path


def _links(kind, targets):
    links = "".join(
        f'<Relationship Id="{name}" Type="{LINK}/{kind}" Target="{target}"/>'
        for name, target in targets.items()
    )
    return f'<Relationships xmlns="{SPEC}/package/2006/relationships">{links}</Relationships>'


def _numbered(rows):
    """A list of rows from the top, or a dict of them by number, which can reach far down."""
    return rows.items() if isinstance(rows, dict) else enumerate(rows, 1)


def _dimension(rows):
    last_row = max((number for number, _ in _numbered(rows)), default=1)
    width = max((len(row) for _, row in _numbered(rows)), default=1)
    return f'<dimension ref="A1:{_letters(width - 1)}{last_row}"/>'


def _letters(column):
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


def _row(number, values):
    cells = [_cell(f"{_letters(i)}{number}", v) for i, v in enumerate(values) if v is not None]
    return f'<row r="{number}">{"".join(cells)}</row>'


def _cell(place, value):
    if value == "":  # formatted, but empty
        return f'<c r="{place}" s="0"/>'
    if isinstance(value, str):
        return f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
    return f'<c r="{place}" t="{"b" if isinstance(value, bool) else "n"}"><v>{value + 0}</v></c>'
