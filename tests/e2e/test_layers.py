"""The merged tree has an overlay filesystem's meaning, and tars are read as runtimes read them."""

import random
import tarfile

import imagekit as kit
import pytest
from imagekit import file, folder, hardlink, opaque, symlink, whiteout
from support import call, dpkg_package, image, need_programs, need_root, report, token

OLD = [folder("a"), file("a/x.py", "old x"), folder("a/b"), file("a/b/y.py", "old y")]
BOTH = ["/a/b/y.py", "/a/x.py"]

# The layers above OLD; the sources that remain; those in a lower layer only.
STACKS = {
    "whiteout of a file": ([[whiteout("a/x.py")]], ["/a/b/y.py"], ["/a/x.py"]),
    "whiteout of a folder": ([[whiteout("a")]], [], BOTH),
    "whiteout of nothing": ([[whiteout("c/z.py"), whiteout("a/z.py")]], BOTH, []),
    "opaque marker first": ([[opaque("a"), file("a/n.py")]], ["/a/n.py"], BOTH),
    "opaque marker last": ([[file("a/n.py"), opaque("a")]], ["/a/n.py"], BOTH),
    "opaque marker after a nested sibling": (
        [[file("a/b/n.py"), opaque("a")]],
        ["/a/b/n.py"],
        BOTH,
    ),
    "opaque root": ([[file("n.py"), opaque(".")]], ["/n.py"], BOTH),
    "whiteout after its own layer's file": (
        [[file("a/x.py", "new"), whiteout("a/x.py")]],
        BOTH,
        ["/a/x.py"],
    ),
    "whiteout, then the folder anew": (
        [[whiteout("a"), folder("a"), file("a/n.py")]],
        ["/a/n.py"],
        BOTH,
    ),
    "folder anew, then its whiteout": (
        [[folder("a"), file("a/n.py"), whiteout("a")]],
        ["/a/n.py"],
        BOTH,
    ),
    "folder made again later": ([[whiteout("a")], [folder("a/b")]], [], BOTH),
    "folder over folder": ([[folder("a", 0o700)]], BOTH, []),
    "folder replaced by a file": ([[file("a")]], [], BOTH),
    "folder replaced by a symlink": ([[symlink("a", "/tmp")]], [], BOTH),
    "file replaced by a folder": (
        [[file("a/x.py/n.py")]],
        ["/a/b/y.py", "/a/x.py/n.py"],
        ["/a/x.py"],
    ),
    "file replaced": ([[file("a/x.py", "new")]], BOTH, ["/a/x.py"]),
    "file written again unchanged": ([[file("a/x.py", "old x", uid=5)]], BOTH, []),
    "written again, then deleted": ([[file("a/x.py", "old x")], [whiteout("a")]], [], BOTH),
    "the last duplicate wins": ([[file("n.py", "1"), symlink("n.py", "a")]], BOTH, ["/n.py"]),
    "symlinked parent": ([[symlink("l", "a/b")], [file("l/n.py")]], ["/a/b/n.py"] + BOTH, []),
    "symlink out of the root": (
        [[symlink("l", "../../a")], [file("l/z.py")]],
        BOTH + ["/a/z.py"],
        [],
    ),
    "dangling symlinked parent": (
        [[symlink("l", "/new")], [file("l/n.py")]],
        BOTH + ["/new/n.py"],
        [],
    ),
    "whiteout through a symlink": (
        [[symlink("l", "/a")], [whiteout("l/x.py")]],
        ["/a/b/y.py"],
        ["/a/x.py"],
    ),
    "symlink replaced by an opaque folder": (
        [[symlink("l", "a")], [folder("l"), opaque("l")]],
        BOTH,
        [],
    ),
    "names that climb": (
        [[file("../../n.py"), file("/a/./b//../z.py")]],
        BOTH + ["/a/z.py", "/n.py"],
        [],
    ),
}


@pytest.mark.parametrize("case", STACKS)
def test_layers_merge_as_an_overlay_does(case, audit):
    layers, present, hidden = STACKS[case]
    got = audit(image(OLD, *layers))
    assert (got.paths("python-source"), got.paths("source-in-layer")) == (present, hidden)
    assert got["gaps"] == []


def test_an_entry_behind_a_symlink_loop_is_judged_where_its_name_says(audit):
    got = audit(image([symlink("p", "q"), symlink("q", "p")], [file("p/n.py")]))
    assert got.paths("python-source") == ["/p/n.py"]
    assert got["gaps"] == []


def test_a_hard_link_keeps_the_content_of_a_deleted_file(audit):
    got = audit(image([file("data", token()), hardlink("x.py", "./data")], [whiteout("data")]))
    assert got.paths("python-source") == got.paths("secret-in-file") == ["/x.py"]
    assert "secret-in-layer" not in got.rules


def test_a_hard_link_can_make_its_target_set_id(audit):
    got = audit(
        image([file("bin/bash", "sh", mode=0o755)], [hardlink("tool", "bin/bash", mode=0o4755)])
    )
    assert got.paths("root-route") == ["/bin/bash", "/tool"]


def test_a_whiteouts_own_bytes_are_searched(audit):
    assert audit(image([file(".wh.gone", token())])).paths("secret-in-layer") == ["/.wh.gone"]


def test_a_whiteout_without_a_name_is_a_gap(audit):
    got = audit(image([file("etc/.wh.")]))
    assert got.code == 3 and "names no file" in got["gaps"][0]["reason"]


@pytest.mark.parametrize(
    "steps, note",
    [
        (
            ["/bin/sh -c #(nop) COPY dir:ab in /app ", "|1 A=b /bin/sh -c rm /x.py"],
            "added by: COPY (layer 0), deleted by: RUN (layer 1)",
        ),
        (
            ["ADD a.tar / # buildkit", "RUN /bin/sh -c rm /x.py # buildkit"],
            "added by: ADD (layer 0), deleted by: RUN (layer 1)",
        ),
        (["COPY", "RUN", "RUN"], "added by: layer 0, deleted by: layer 1"),
    ],
)
def test_the_build_steps_are_named_when_the_history_adds_up(steps, note, audit):
    history = [{"created_by": "ENV A=b", "empty_layer": True}] + [{"created_by": s} for s in steps]
    got = audit(image([file("x.py")], [whiteout("x.py")], history=history))
    assert got.findings("source-in-layer")[0]["note"] == note


LONG = "/".join(["long-name-" * 12] * 8) + "/x.py"
EMPTY_VALUES = dict.fromkeys(["comment", "mtime", "uname", "path", "SCHILY.xattr.user.x"], "")
TARS = {
    "empty PAX values": (kit.tar([file("x.py", "x", pax_headers=EMPTY_VALUES)]), "/x.py"),
    "empty PAX size": (kit.tar([file("x.py", "x" * 600, pax_headers={"size": ""})]), "/x.py"),
    "global header": (kit.tar([file("x.py")], pax_headers={"comment": "made by git"}), "/x.py"),
    "long PAX name": (kit.tar([file(LONG)]), f"/{LONG}"),
    "long GNU name": (kit.tar([file(LONG)], format=tarfile.GNU_FORMAT), f"/{LONG}"),
    "UTF-8 name": (kit.tar([file("café/e\u0301.py")]), "/café/e\u0301.py"),
    "Latin-1 name in PAX": (kit.tar([file("caf\udce9.py")]), "/caf\\xe9.py"),
    "Latin-1 name in GNU": (
        kit.tar([file("caf\udce9.py")], format=tarfile.GNU_FORMAT),
        "/caf\\xe9.py",
    ),
    "USTAR prefix": (
        kit.tar([file("p" * 120 + "/x.py")], format=tarfile.USTAR_FORMAT),
        "/" + "p" * 120 + "/x.py",
    ),
    "binary numbers": (kit.tar([file("x.py", uid=1 << 30)], format=tarfile.GNU_FORMAT), "/x.py"),
    "file with a trailing slash": (kit.tar([file("x.py/", "x")]), "/x.py"),
    "no padding": (kit.tar([file("x.py", "x")])[:513], "/x.py"),
    "no end marker": (kit.tar([file("x.py")])[:512], "/x.py"),
    "devices": (
        kit.tar(
            [kit.entry("d.py", tarfile.CHRTYPE), kit.entry("f.py", tarfile.FIFOTYPE), file("x.py")]
        ),
        "/x.py",
    ),
}


@pytest.mark.parametrize("case", TARS)
def test_unusual_tars_are_read(case, audit):
    layer, path = TARS[case]
    built = image()
    built.layers += [b"", bytes(10240), layer]
    got = audit(built)
    assert (got.paths("python-source"), got["gaps"]) == ([path], [])


def test_an_empty_pax_owner_leaves_the_headers_own(audit):
    owned = file("app/main.pyc", "x", uid=1000, mode=0o600, pax_headers={"uid": ""})
    assert audit(image([owned])).paths("code-writable") == ["/app/main.pyc"]


@pytest.mark.parametrize("kind", [tarfile.LNKTYPE, tarfile.SYMTYPE, tarfile.DIRTYPE])
def test_an_entry_cannot_hide_inside_a_link_or_a_folder(kind, audit):
    """Go's reader, which the runtimes use, takes such content for the next header."""
    hidden = kit.tar([file("x.py")])[:512]
    cover = kit.entry("cover", kind, hidden, linkname="etc/passwd", pax_headers={"size": "512"})
    assert audit(image([cover])).paths("python-source") == ["/x.py"]


def test_entries_behind_a_single_block_of_zeros_are_a_gap(audit):
    built = image()
    built.layers.append(kit.tar([file("a")])[:512] + bytes(512) + kit.tar([file("x.py")]))
    assert "header in it is damaged" in audit(built)["gaps"][0]["reason"]


@pytest.mark.parametrize("version", [None, "0.0", "0.1", "1.0"])
def test_every_sparse_format_gives_the_files_own_bytes(version, audit, tmp_path):
    """The digest in the package's record fits only if each hole and stretch is in its place."""
    with (tmp_path / "x.py").open("wb") as stream:
        for stretch in range(1, 90):
            stream.seek(stretch << 14)
            stream.write(b"x = %d" % stretch)
        stream.truncate(90 << 14)
    options = ["--format=pax", f"--sparse-version={version}"] if version else []
    call("tar", "--sparse", *options, "-C", tmp_path, "-cf", tmp_path / "layer", "x.py")

    built = image(dpkg_package("x", file("x.py", (tmp_path / "x.py").read_bytes()))[1:])
    built.layers.append((tmp_path / "layer").read_bytes())
    got = audit(built)
    assert len(built.layers[1]) < 45 << 14
    assert (got.code, got["stats"]["third_party_sources"]) == (0, 1)


def test_a_path_over_the_limit_is_a_gap(audit):
    assert "over 4096 bytes" in audit(image([file("a/" * 2100 + "x")]))["gaps"][0]["reason"]


BASE = [file("keep.py"), folder("links"), folder("to"), folder("to/0"), folder("to/1")]
BASE += [symlink("links/l", "/to/0")]


def random_entry(rng, place, files):
    """A name may be a folder in one layer, and a file or a link in the next."""
    path = f"{place}/{rng.choice(['a', 'b', 'x.py', 'x.py', 'y.py', 'z.pyc'])}"
    mode, uid = rng.choice([0o644, 0o600, 0o666, 0o4755]), rng.choice([0, 0, 1000])
    return rng.choice(
        [file(path, token(seed=rng.random()), mode=mode, uid=uid)] * 5
        + [whiteout(path), whiteout(path), opaque(place), symlink(path, "/to/1")]
        + [hardlink(path, header.name, mode=header.mode) for header in files[-1:]] * 2
    )


def random_layer(rng):
    """As a builder writes one: each path once, and after its folders. Some are written through a
    link, which a layer may then point elsewhere."""
    entries = {}
    for _ in range(rng.randint(1, 12)):
        parts = rng.choices("ab", k=rng.randint(1, 3)) if rng.random() < 0.8 else []
        above = ["/".join(parts[: depth + 1]) for depth in range(len(parts))]
        files = [header for header, data in entries.values() if data]
        made = random_entry(rng, "/".join(parts) or "links/l", files)
        if made[0].name in entries or any(
            n in entries and not entries[n][0].isdir() for n in above
        ):
            continue
        for name in above:
            mode, uid = rng.choice([0o755, 0o755, 0o700, 0o777, 0o1777]), rng.choice([0, 0, 1000])
            entries.setdefault(name, folder(name, mode, uid=uid))
        entries[made[0].name] = made
    return [*entries.values(), symlink("links/l", rng.choice(["../to/0", "/to/1", "../../to/1"]))]


def agrees_with_umoci(built, tmp_path):
    need_root()
    need_programs("umoci")
    layout = kit.Layout()
    tagged = layout.image(built)
    tagged["annotations"] = {"org.opencontainers.image.ref.name": "tag"}
    kit.write_folder(tmp_path / "oci", layout.members(tagged))
    call("umoci", "raw", "unpack", "--image", f"{tmp_path}/oci:tag", tmp_path / "rootfs")

    merged = report("--image", tmp_path / "oci")
    unpacked = report("--rootfs", tmp_path / "rootfs")
    assert [f["members"] for f in merged["findings"] if "-in-layer" not in f["rule"]] == [
        f["members"] for f in unpacked["findings"]
    ]
    return len(merged.members("python-source"))


@pytest.mark.parametrize(
    "seed", [pytest.param(n, marks=[pytest.mark.slow] * (n >= 10)) for n in range(30)]
)
def test_a_random_stack_merges_as_umoci_unpacks_it(seed, tmp_path):
    """Each file has a secret of its own, so the findings show its content, owner and mode."""
    rng = random.Random(seed)
    built = image(BASE, *(random_layer(rng) for _ in range(8)))
    sources = agrees_with_umoci(built, tmp_path)
    assert sources == sum(not path.is_symlink() for path in (tmp_path / "rootfs").rglob("*.py"))


def test_the_ambiguous_tars_are_read_as_gos_reader_reads_them(tmp_path):
    hidden = kit.tar([file("hidden.py")])[:512]
    built = image(
        [file("owner.py", uid=1000, pax_headers={"uid": ""})],
        [file("size.py", "x" * 600, pax_headers={"size": ""})],
        [kit.entry("cover", tarfile.SYMTYPE, hidden, linkname="a", pax_headers={"size": "512"})],
    )
    assert agrees_with_umoci(built, tmp_path) == 3
