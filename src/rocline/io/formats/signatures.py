"""Tell a file's format by how it starts."""

from __future__ import annotations

import re

from rocline.errors import InputError

_READ = {
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "Parquet": rb"PAR1[\x15\x19]",
    "SPSS": rb"\$FL[23]",
    "Stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "SAS": rb"\x00{12}\xc2\xea\x81\x60",
    "SAS transport": rb"HEADER RECORD\*{7}LIB",
}
_UNPACK = "Unpack it first; only text in gzip is read packed."
_EXPORT = "Export the table as CSV, XLSX or Parquet."
_NOT_READ = {
    rb"\x28\xb5\x2f\xfd": ("a zstd archive", _UNPACK),
    rb"BZh\d1AY": ("a bzip2 archive", _UNPACK),
    rb"\xfd7zXZ": ("an xz archive", _UNPACK),
    rb"\x04\x22\x4d\x18": ("an LZ4 archive", _UNPACK),
    rb"7z\xbc\xaf": ("a 7-Zip archive", _UNPACK),
    rb"Rar!\x1a": ("a RAR archive", _UNPACK),
    rb".{257}ustar[\x00 ]": ("a tar archive", _UNPACK),
    rb"(?:\s|%[^\n]*\n)*+(?i:@relation)\s": ("an ARFF file", "Save it as CSV from Weka."),
    rb"(?:[^\n]*\n){0,99}? *inst# +actual +predicted": (
        "Weka's plain text",
        "In Weka, choose CSV for Output predictions.",
    ),
    rb"RD[XA][23]\n|X\n\x00\x00\x00[\x02\x03]": ("an R data file", _EXPORT),
    rb"ARROW1|FEA1": ("an Arrow or Feather file", _EXPORT),
    rb"ORC[\x00-\x1f]": ("an ORC file", _EXPORT),
    rb"Obj\x01": ("an Avro file", _EXPORT),
    rb"PARE\W": ("an encrypted Parquet file", _EXPORT),
    rb"SQLite format 3": ("an SQLite database", _EXPORT),
    rb".{8}DUCK.\x00": ("a DuckDB database", _EXPORT),
    rb"\x00\x01\x00\x00Standard (?:Jet|ACE)": ("an Access database", _EXPORT),
    rb"\x89HDF": ("an HDF5 file", _EXPORT),
    rb"MATLAB \d\.\d MAT": ("a MATLAB file", _EXPORT),
    rb"\x93NUMPY": ("a NumPy array", _EXPORT),
    rb"\x80[\x02-\x05][\x00-\x9f]": ("a Python pickle", _EXPORT),
    rb".{40}ASCII SPSS PORT": ("an SPSS portable file", "Save it as .sav."),
    rb"%PDF-": ("a PDF document", _EXPORT),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": ("a picture", _EXPORT),
    rb"\s*(?i:<!doctype html|<html|<\?xml)": ("an HTML or XML document", _EXPORT),
}
_JSON = re.compile(rb'(?:\s|(?:```|//)[^\n]*\n)*+(?:\{\s*["}]|(\[)\s*\{)')


def binary_format(start: bytes) -> str | None:
    """The name of the format, if it is a binary one that is read."""
    return next((name for name, signature in _READ.items() if re.match(signature, start)), None)


def text_format(start: bytes) -> str:
    """The name of the format of anything else, given its start once unpacked."""
    if name := binary_format(start):
        raise InputError(f"This is a {name} file within gzip. {_UNPACK}")
    for signature, (kind, remedy) in _NOT_READ.items():
        if re.match(signature, start, re.DOTALL):
            raise InputError(f"This is {kind}, which rocline does not read. {remedy}")
    match = _JSON.match(start)
    return "delimited" if not match else "JSON array" if match[1] else "JSON Lines"
