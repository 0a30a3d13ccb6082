"""Inputs that once broke the scanner, by target. Every run replays them before it mutates."""

from . import Seeds, records, seed


def image() -> Seeds:
    # A registry that only its capitals mark as one does not read back from how it is shown.
    yield seed("r", "Host/a")


def tables() -> Seeds:
    # SQLite refuses to allocate for a row that claims gigabytes, and calls that a lack of memory.
    database = bytearray(records.rpm_sqlite())
    row = 512 + int.from_bytes(database[520:522], "big")
    for at, byte in enumerate(b"\xff" * 10 + b"1&0 0\0", row):
        database[at] = byte
    yield seed("t", "var/lib/rpm/rpmdb.sqlite", bytes(database))
