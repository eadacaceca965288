"""The endings of the files that hold cases."""

WORKBOOKS = (".xlsx", ".xlsm")
TABLES = (".csv", ".tsv", *WORKBOOKS)
ARCHIVE = ".zip"
