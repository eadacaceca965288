"""Keeps text in a CSV from becoming a spreadsheet formula, reversibly."""

import re

# Text that already starts with apostrophes gets one more, so that exactly one can always be taken off.
_FORMULA = re.compile(r"['\s]*[-=+@\t\r\uff0d\uff1d\uff0b\uff20]")
_NUMBER = re.compile(r"[-+]\d+(\.\d+)?([eE][-+]?\d+)?")


def escape_cell(text: str) -> str:
    """The text, after an apostrophe if a spreadsheet would compute it."""
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unescape_cell(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text
