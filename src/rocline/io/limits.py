"""The largest input that is read. Each limit is well above real use."""

MOST_COLUMNS = 100_000
LONGEST_ROW = 16_000_000  # bytes
LARGEST_WORKBOOK = 1_000_000_000  # bytes, unpacked
MOST_SHEET_CELLS = 50_000_000  # in the rectangle from A1 to the last cell that holds anything
MOST_PARTS = 100_000  # files and folders that make one table
MOST_STATISTICS_CELLS = 50_000_000  # read at once from an SPSS, Stata or SAS file
LARGEST_JSON_ARRAY = 200_000_000  # bytes


def megabytes(size: int) -> str:
    return f"{size / 1e6:,g} MB"
