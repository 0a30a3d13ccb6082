"""Writes the seeds of each target to a folder of its own: python3 -m seeds FOLDER TARGET..."""

import importlib
import sys
from pathlib import Path

from . import found

for target in sys.argv[2:]:
    folder = Path(sys.argv[1], target)
    folder.mkdir(parents=True, exist_ok=True)
    seeds = [*importlib.import_module(f"seeds.{target}").seeds(), *getattr(found, target, list)()]
    for number, data in enumerate(seeds):
        (folder / f"{number:03}").write_bytes(data)
