"""Seeds for the fuzz targets. Module NAME yields those of targets/NAME.c from its `seeds`."""

import tarfile
from collections.abc import Iterator

import imagekit as kit

CUT = b"\n-cut-\n"  # FUZZ_CUT
NO_REPORT = 0x80  # in the byte that audit_choose takes

Seeds = Iterator[bytes]


def seed(head: str | bytes, *parts: str | bytes) -> bytes:
    """`head` is the parser's letter, and any single bytes that it takes."""
    return encoded(head) + CUT.join(map(encoded, parts))


def encoded(part: str | bytes) -> bytes:
    return part.encode() if isinstance(part, str) else part


def small_tar(*entries: kit.Entry, form: int = tarfile.PAX_FORMAT) -> bytes:
    """Without the padding at its end, on which mutations would be wasted."""
    whole = kit.tar(entries, format=form)
    return whole[: -(-len(whole.rstrip(b"\0")) // 512) * 512 + 1024]
