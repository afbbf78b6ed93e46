"""Ways to write a file, and to look at what was read."""

import io
import zipfile

import openpyxl


def follows(network):
    """The (follower, followed) pairs."""
    return {(follower, followed) for followed, follower in network.to_networkx().edges}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def workbook(number_format=None, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(list(row))
        for cell in sheet["C"] if number_format else ():
            cell.number_format = number_format
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
