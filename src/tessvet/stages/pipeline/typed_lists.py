"""Read the lists of paths and numbers that people type or paste into a one-line field."""

import ast
import re
from contextlib import suppress

from tessvet.errors import UsageError

MAX_FIELD_CHARACTERS = 10_000  # KFP's limit for all of a run's parameters
MAX_NUMBERS = 1_000
_QUOTES = "\"'`\u2018\u2019\u201c\u201d"
# A browser turns the line ends of pasted text into spaces, and a key may hold spaces and commas. So a URI runs up to
# the next one.
_BETWEEN_URIS = re.compile(r"[\r\n\t]|(?:\s[-*\u2022]\s+)?(?=s3://)")
_BETWEEN_LOCAL_PATHS = re.compile(r"[\r\n\t,;]")
_NUMBER_OR_RANGE = re.compile(r"s?(\d{1,6})(?:\.0)?(?:-(\d{1,6}))?")


def split_paths(text: str) -> list[str]:
    """The paths in a text, each once. They stand on lines, between commas, or in a JSON or Python list."""
    text = _within_limit(text)
    if text.startswith("[") and text.endswith("]"):
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            items = ast.literal_eval(text)
            if all(isinstance(item, str) for item in items):
                return list(dict.fromkeys(filter(None, map(str.strip, items))))
        text = text[1:-1]
    pieces = (_BETWEEN_URIS if "://" in text else _BETWEEN_LOCAL_PATHS).split(text)
    paths = (re.sub(r"^[-*\u2022](\s+|$)", "", piece.strip()).strip(f" \xa0,;{_QUOTES}") for piece in pieces)
    return list(dict.fromkeys(filter(None, paths)))


def split_numbers(text: str) -> list[int]:
    """The whole numbers in a text, each once. `14-16` is 14, 15 and 16, and `s0014` or `sector 14` is 14."""
    text = re.sub(r"sectors?|\band\b", " ", _within_limit(text).lower())
    text = re.sub(r"(?<=\d) ?(?:[-\u2013]|to) ?(?=\d)", "-", text)
    numbers: dict[int, None] = {}
    for word in re.findall(rf"[^\s,;\[\](){_QUOTES}]+", text):
        if not (match := _NUMBER_OR_RANGE.fullmatch(word)) or int(match[1]) > int(match[2] or match[1]):
            raise UsageError(f"{word[:40]!r} is neither a whole number nor a range such as 14-16")
        span = range(int(match[1]), int(match[2] or match[1]) + 1)
        if len(numbers) + len(span) > MAX_NUMBERS:
            raise UsageError(f"that is over {MAX_NUMBERS:,} numbers")
        numbers |= dict.fromkeys(span)
    return list(numbers)


def _within_limit(text: str) -> str:
    if len(text) > MAX_FIELD_CHARACTERS:
        raise UsageError(f"that is over {MAX_FIELD_CHARACTERS:,} characters")
    return text.strip()
