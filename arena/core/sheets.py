"""A table for a spreadsheet."""

import csv
import io
import re

import xlsxwriter
from msgspec import Struct

# Where the list separator is a semicolon, a spreadsheet starts a new cell after each one.
_FORMULA_START = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])""")

Row = dict[str, object]


class Sheet(Struct, frozen=True):
    columns: list[str]
    rows: list[Row]

    def as_csv(self) -> bytes:
        """With the byte-order mark that tells Excel it is UTF-8."""
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow(self.columns)
        writer.writerows([_cell(row[column]) for column in self.columns] for row in self.rows)
        return text.getvalue().encode("utf-8-sig")

    def as_xlsx(self) -> bytes:
        """Text is stored as text, so it keeps its leading zeros and is never run."""
        file = io.BytesIO()
        with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
            sheet = book.add_worksheet()
            sheet.add_write_handler(str, type(sheet).write_string)
            sheet.write_row(0, 0, self.columns, book.add_format({"bold": True}))
            for number, row in enumerate(self.rows, 1):
                sheet.write_row(number, 0, [row[column] for column in self.columns])
            sheet.freeze_panes(1, 0)
            sheet.autofit()
        return file.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{abs(value):.4f}"
    return _FORMULA_START.sub("'", value) if isinstance(value, str) else value
