"""Each way through the layer pipeline, with all its threads. ThreadSanitizer runs these."""

import functools
import gzip
import random

import imagekit as kit
import pytest
from imagekit import file
from packkit import COMPRESSORS, zipped, zstd
from support import image, report, token

PACKINGS = {"plain": bytes, "gzip": functools.partial(gzip.compress, compresslevel=1), "zstd": zstd}


@functools.cache
def picture():
    """Nested archives, which other threads unpack, around a file that is too large to hold."""
    noise = random.Random(1).randbytes(12_000).hex()
    entries = []
    for n, (suffix, pack) in enumerate([*COMPRESSORS.items()] * 2):
        inner = pack(kit.tar([file("key", f"{noise}\n{token(seed=n)}")]))
        entries += [file(f"{n}.tar.{suffix}", inner), file(f"{n}.zip", zipped({"a": inner}))]
    entries.insert(8, file("large", noise * 370 + f"\n{token(seed='large')}"))
    return image(entries, [file("a.py")])


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("damaged", [False, True])
@pytest.mark.parametrize("packing", PACKINGS)
def test_every_way_finds_all_that_is_there(packing, damaged, streamed, save):
    def pack(layer):
        packed = PACKINGS[packing](layer)
        return packed[: len(packed) * 4 // 5] if damaged and len(layer) > 1 << 20 else packed

    path = save(kit.oci_members(picture(), pack))
    if streamed:
        got = report("--image=-", "--jobs=4", input=path.read_bytes())
    else:
        got = report("--image", path, "--jobs=4")
    assert (got.paths("python-source"), bool(got["gaps"])) == (["/a.py"], damaged)
    assert damaged or len(got.paths("secret-in-file")) == 17
    assert "crash" not in {gap["kind"] for gap in got["gaps"]}
