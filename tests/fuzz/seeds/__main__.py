"""Writes the seeds of each target to a folder of its own: python3 -m seeds FOLDER TARGET..."""

import importlib
import sys
from pathlib import Path

for target in sys.argv[2:]:
    folder = Path(sys.argv[1], target)
    folder.mkdir(parents=True, exist_ok=True)
    for number, data in enumerate(importlib.import_module(f"seeds.{target}").seeds()):
        (folder / f"{number:03}").write_bytes(data)
