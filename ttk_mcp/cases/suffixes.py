"""The endings of the files that hold cases. This imports nothing, as every pytest run loads it."""

WORKBOOKS = (".xlsx", ".xlsm")
TABLES = (".csv", ".tsv", *WORKBOOKS)
ARCHIVE = ".zip"
