"""Whose a file is, in the layouts that real tools make."""

import base64
import hashlib
import json
import os
import shutil
import sqlite3
import struct
import sys

import pytest
from imagekit import file, folder, symlink, write_folder
from support import SITE, call, dpkg_package, fetched, image, need_programs, report, token

PROJECT = b'[project]\nname = "%s"\nversion = "1"\nscripts = {%s = "%s:main"}\n'
OFFLINE = ["--no-index", "--no-build-isolation", "--no-cache-dir"]
TOOL = "usr/share/tool/t.py"


def stray(root, *arguments):
    got = report("--rootfs", root, "--user", "5:5", *arguments)
    assert (got.rules - {"python-source", "bytecode-readable"}, got["gaps"]) == (set(), [])
    return sorted(os.path.basename(path) for path in got.paths("python-source"))


def make_project(path, name):
    files = {
        f"{name}.py": b"def main(): pass\n",
        "pyproject.toml": PROJECT % ((name.encode(),) * 3),
    }
    return write_folder(path, files)


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    """A folder of wheels, with those of `helper` and `agent`."""
    top = tmp_path_factory.mktemp("index")
    projects = [make_project(top / name, name) for name in ("helper", "agent")]
    call(sys.executable, "-m", "pip", "wheel", *OFFLINE, "--wheel-dir", top / "wheels", *projects)
    return top / "wheels"


@pytest.mark.slow
def test_an_editable_install_in_a_venv_is_first_party(index, tmp_path):
    call(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", tmp_path / "venv")
    pip = [tmp_path / "venv/bin/python", "-m", "pip", "install", *OFFLINE]
    call(*pip, "--find-links", index, "helper")
    assert stray(tmp_path) == []

    call(*pip, "--editable", make_project(tmp_path / "app", "agent"))
    assert {"agent", "agent.py"} <= set(stray(tmp_path))
    assert "helper.py" not in stray(tmp_path)


def test_uv_installs_and_cache_are_third_party_unless_local(index, tmp_path):
    uv = [fetched("python-3.12") / "bin/uv", "--offline", "--cache-dir", tmp_path / "cache"]
    install = [*uv, "pip", "install", "--no-index", "--link-mode=copy", "-p", tmp_path / "venv"]
    call(*uv, "venv", "--python", sys.executable, tmp_path / "venv")
    call(*install, "--find-links", index, "helper")
    assert stray(tmp_path) == []

    call(*install, next(index.glob("agent-*")))
    assert stray(tmp_path) == ["agent", "agent.py", "agent.py"]  # one is in the cache


@pytest.mark.slow
def test_what_pipx_installs_is_third_party(index, tmp_path):
    python = fetched("python-3.12") / "bin/python"
    links = f"{index} {python.parents[1]}/lib/python3.12/ensurepip/_bundled"
    env = {"HOME": str(tmp_path), "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": links}
    call(python, "-B", "-m", "pipx", "install", "helper", env=env | {"PATH": "/usr/bin"})
    assert list(tmp_path.rglob("helper.py")) and stray(tmp_path) == []


@pytest.mark.slow
def test_a_conda_environment_is_third_party_until_changed(tmp_path):
    prefix = tmp_path / "opt/conda"
    shutil.copytree(fetched("python-3.12"), prefix, symlinks=True)
    assert stray(tmp_path) == []

    site = prefix / "lib/python3.12/site-packages"
    for changed in (site / "pip/__init__.py", prefix / "lib/python3.12/json/tool.py"):
        changed.write_text(changed.read_text() + "# mine\n")
    (site / "pip/dropped.py").write_text("mine")
    assert stray(tmp_path) == ["__init__.py", "dropped.py", "tool.py"]


def test_condas_cache_and_noarch_files_are_third_party_until_changed(audit):
    row = {"_path": "site-packages/a.py", "sha256": hashlib.sha256(b"a").hexdigest()}
    installed = {"name": "a", "files": ["lib/python3.12/site-packages/a.py"]}
    entries = [
        file("c/conda-meta/a-1.json", json.dumps(installed | {"paths_data": {"paths": [row]}})),
        file("c/pkgs/a-1/info/paths.json", json.dumps({"paths": [row]})),
        file("c/pkgs/a-1/info/test/run_test.py"),
        file("c/pkgs/a-1/site-packages/a.py", "a"),
    ]
    path = "c/lib/python3.12/site-packages/a.py"
    assert audit(image(entries + [file(path, "a")])).rules == set()
    assert audit(image(entries + [file(path, "b")])).paths("python-source") == [f"/{path}"]


@pytest.mark.parametrize(
    "how",
    [
        ["--single-version-externally-managed", "--record", "record"],
        ["--old-and-unmanageable"],
        ["zipped"],
        ["unzipped"],
    ],
)
def test_an_egg_owns_only_its_own_files(how, tmp_path):
    setup = b"import setuptools; setuptools.setup(name='helper', packages=['helper'])"
    source = write_folder(tmp_path / "source", {"setup.py": setup, "helper/a.py": b"x = 1"})
    site = tmp_path / "root" / SITE
    site.mkdir(parents=True)
    if how[0].startswith("--"):
        call(
            sys.executable,
            "setup.py",
            "install",
            "--install-lib",
            site,
            "--root=/",
            *how,
            cwd=source,
        )
    else:
        call(sys.executable, "setup.py", "bdist_egg", "--dist-dir", site, cwd=source)
    if how == ["unzipped"]:
        egg = next(site.iterdir())
        shutil.unpack_archive(egg.rename(tmp_path / "egg"), egg, "zip")
    (site / "mine.py").write_text("")
    assert stray(tmp_path / "root") == ["mine.py"]


def test_the_egg_info_of_a_checkout_owns_nothing(audit):
    built = image([file("app/agent.egg-info/top_level.txt", "agent\n"), file("app/agent/a.py")])
    assert audit(built).paths("python-source") == ["/app/agent/a.py"]


SPEC = """Name: tool
Version: 1
Release: 1
Summary: A tool
License: MIT
BuildArch: noarch
AutoReqProv: no
%description
%install
mkdir -p %{buildroot}/usr/share/tool
cd %{buildroot}/usr/share/tool && echo 1 > t.py && echo 2 > helper && chmod 4755 helper
%files
/usr/share/tool
"""


def berkeley(headers, path):
    rows = "".join(
        f" {struct.pack('<I', n + 1).hex()}\n {h.hex()}\n" for n, h in enumerate(headers)
    )
    dump = f"VERSION=3\nformat=bytevalue\ntype=hash\nHEADER=END\n{rows}DATA=END\n"
    call("db5.3_load", path / "Packages", input=dump)


def ndb(headers, path):
    """Debian's rpm cannot write this one."""
    [header] = headers
    slots = b"RpmP" + struct.pack("<7I", 0, 1, 1, 2, 0, 0, 0)
    slots += b"Slot" + struct.pack("<3I", 1, 256, len(header) // 16 + 3)
    slots += (b"Slot" + bytes(12)) * 253
    (path / "Packages.db").write_bytes(
        slots + b"BlbS" + struct.pack("<3I", 1, 1, len(header)) + header
    )


@pytest.mark.parametrize("convert", [None, berkeley, ndb])
def test_each_kind_of_rpm_database_owns_its_files(convert, tmp_path):
    need_programs("rpmbuild", "db5.3_load")
    root, database = tmp_path / "root", tmp_path / "root/usr/lib/sysimage/rpm"
    (tmp_path / "tool.spec").write_text(SPEC)
    call("rpmbuild", "-bb", "--define", f"_topdir {tmp_path}", tmp_path / "tool.spec")
    package = next(tmp_path.rglob("*.rpm"))
    call("rpm", "-i", "--nodeps", "--dbpath", database, "--justdb", package)
    write_folder(
        root, {TOOL: b"1\n", "usr/share/tool/helper": b"2\n", "usr/share/tool/mine.py": b""}
    )
    (root / "usr/share/tool/helper").chmod(0o4755)
    root.chmod(0o755)
    if convert:
        connection = sqlite3.connect(database / "rpmdb.sqlite")
        headers = [row[0] for row in connection.execute("SELECT blob FROM Packages")]
        connection.close()
        shutil.rmtree(database)
        database.mkdir()
        convert(headers, database)

    got = report("--rootfs", root, "--user", "5:5")
    assert (got.rules, got["gaps"]) == ({"python-source", "setuid-file"}, [])
    assert got.paths("python-source") == ["/usr/share/tool/mine.py"]
    (root / TOOL).write_text("3\n")
    assert f"/{TOOL}" in report("--rootfs", root, "--user", "5:5").paths("python-source")


def apk(first_version, *entries):
    """Gives each entry a package of its own. Their versions of apk's format take turns."""
    rows = ""
    for number, (header, data) in enumerate(entries):
        is_version_3 = (first_version + number) % 2 == 1
        digest = (hashlib.sha256 if is_version_3 else hashlib.sha1)(data).digest()[:20]
        rows += f"C:Q1abc=\nP:tool{number}\nV:1\n" + ("f:S\n" if is_version_3 else "")
        rows += "F:%s\nR:%s\na:0:0:644\n" % os.path.split(header.name)
        rows += f"Z:Q1{base64.b64encode(digest).decode()}\n\n"
    return [*entries, file("lib/apk/db/installed", rows)]


@pytest.mark.parametrize("version", [2, 3])
def test_apk_owns_its_files_until_they_change(audit, version):
    key = token("private-key")
    base = apk(
        version,
        file(TOOL, "1"),
        file("usr/lib/python3.12/os.py", "2"),
        file("usr/lib/libtls.so", key),
        file("usr/lib/libhuge.so", key + "\0" * (9 << 20)),
        file("bin/bbsuid", "3", mode=0o4111),
    )
    assert audit(image(base)).rules == {"setuid-file"}

    got = audit(image(base, [file(TOOL, "4"), file("usr/lib/libtls.so", key + "\n")]))
    assert got.paths("python-source") == [f"/{TOOL}"]
    assert got.paths("secret-in-file") == ["/usr/lib/libtls.so"]


def test_a_distroless_record_owns_its_files_until_they_change(audit):
    tool, _, sums = dpkg_package("tool", file(TOOL, "1"))
    with open("/etc/python3.11/sitecustomize.py") as stock:
        base = [
            tool,
            file("var/lib/dpkg/status.d/tool", "Package: tool\n"),
            file("var/lib/dpkg/status.d/tool.md5sums", sums[1]),
            file("etc/python3.11/sitecustomize.py", stock.read()),
            symlink("usr/lib/python3.11/sitecustomize.py", "/etc/python3.11/sitecustomize.py"),
        ]
    assert audit(image(base)).rules == set()
    assert audit(image(base, [file(TOOL, "2")])).paths("python-source") == [f"/{TOOL}"]


def test_a_standard_library_is_recognized_in_a_chroot(tmp_path):
    library = tmp_path / "jail/usr/lib/python3.11"
    shutil.copytree("/usr/lib/python3.11", library, ignore=shutil.ignore_patterns("config-*"))
    (library / "agent.py").write_text("")
    assert stray(tmp_path) == ["agent.py"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_changed_os_py_of_the_system_does_not_vouch_for_the_files_beside_it(order, audit):
    library = "usr/lib/python3.11"
    changes = [file(f"{library}/os.py", "2"), file(f"{library}/json/tool.py", "2")][::order]
    got = audit(image(dpkg_package("python", file(f"{library}/os.py", "1")), changes))
    assert got.paths("python-source") == [f"/{library}/json/tool.py", f"/{library}/os.py"]


def test_a_copy_of_a_packages_file_is_the_packages_wherever_it_is(audit):
    copies = [file("jail/lib/t.py", "1"), file("jail/other/t.py", "2"), file("jail/u.py", "1")]
    got = audit(image(dpkg_package("tool", file(TOOL, "1")), copies))
    assert got.paths("python-source") == ["/jail/other/t.py", "/jail/u.py"]


@pytest.mark.parametrize(
    "landmark, path",
    [
        ("usr/local/lib/python3.11/os.py", "usr/local/lib/python3.11/json/tool.py"),
        ("app/node_modules/gyp/package.json", "app/node_modules/gyp/gyp.py"),
    ],
)
def test_a_file_with_no_record_is_yours_once_a_later_layer_changes_it(landmark, path, audit):
    base = [file(landmark), file(path, "1")]
    assert audit(image(base, [file(path, "1", uid=1)])).rules == set()
    assert audit(image(base, [file(path, "2")])).paths("python-source") == [f"/{path}"]


@pytest.mark.parametrize(
    "records, path",
    [("var/lib/rpm/rpmdb.sqlite", TOOL), ("opt/conda/conda-meta/a.json", "opt/conda/share/t.py")],
)
def test_a_file_whose_records_are_damaged_is_neither_blamed_nor_passed(records, path, audit):
    damaged = [file(records, "SQLite format 3" + "\0" * 200), folder("app")]
    got = audit(image(damaged + [file(path)]))
    assert (got.code, got.status("python-source")) == (3, "unknown")
    assert got["gaps"][0]["location"] == {"path": f"/{path}"}
    assert audit(image(damaged + [file("app/a.py")])).paths("python-source") == ["/app/a.py"]
