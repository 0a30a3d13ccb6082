"""Inputs that once broke the scanner, by target. Every run replays them before it mutates."""

from . import Seeds, seed


def image() -> Seeds:
    # A registry that only its capitals mark as one does not read back from how it is shown.
    yield seed("r", "Host/a")
