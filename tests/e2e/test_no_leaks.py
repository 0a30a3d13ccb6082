"""Secrets are planted in every place of a target. No 8 characters of one may reach any output."""

import json
import marshal
import random
import shutil
import struct
from pathlib import Path

import imagekit as kit
import packetkit
import pytest
from imagekit import file
from packkit import COMPRESSORS, bytecode, wheel, zipped
from support import (
    GROUP,
    PASSWD,
    SESSION,
    call,
    distribution,
    dpkg_package,
    fill,
    image,
    sbx,
    token,
)

FORMS = ("text", "json", "sarif", "junit", "markdown", "html", "prometheus")
PIECE = 8
WORDS = "maple sunny tiger lemon pirate monkey dragon purple banana winter garden silver".split()


def password(place):
    return "".join(random.Random(place).sample(WORDS, 3)) + "7"


# How to make one, its public prefix, and whether it takes a name to know it by.
KINDS = {
    "token": (lambda place: token(seed=place), "ghp_", False),
    "long token": (lambda place: token("anthropic-api-key", place), "sk-ant-api03-", False),
    "random value": (lambda place: fill("k{27:alnum}", place), "", True),
    "password": (password, "", True),
}
each_kind = pytest.mark.parametrize("kind", KINDS)


class Plants:
    """A secret of its own for each place, so that a leak says where it came from."""

    def __init__(self, kind):
        self.make, self.prefix, self.needs_name = KINDS[kind]
        self.values = {}

    def __call__(self, place):
        return self.values.setdefault(place, self.make(place))

    def names(self):
        """The variables that make secrets of those with no shape."""
        values = self.values.values() if self.needs_name else []
        return {f"V{number}_PASSWORD": value for number, value in enumerate(values)}

    def leaks(self, outputs):
        """A host's name is put in lower case, which hides little."""
        found = {}
        for name, output in outputs.items():
            text = output.lower()
            for place, value in self.values.items():
                secret = value.removeprefix(self.prefix).lower()
                for start in range(len(secret) - PIECE + 1):
                    if (at := text.find(secret[start:][:PIECE])) >= 0:
                        found.setdefault(place, (name, output[slice(max(at - 40, 0), at + 40)]))
        return found


def outputs_of(folder, *arguments, run=sbx):
    """Every format, `init` and `summary`, with the standard error of each."""
    folder = folder / "outputs"
    folder.mkdir(exist_ok=True)
    files = [f"--output={form}={folder}/{form}" for form in FORMS]
    outcomes = {"audit": run(*arguments, "--format=json", *files), "init": run("init", *arguments)}
    assert outcomes["audit"].code in (1, 3) and outcomes["init"].code == 0, outcomes
    for form in ("text", "json", "html"):
        outcomes[f"summary as {form}"] = sbx("summary", folder / "json", f"--format={form}")
    outputs = {name: outcome.out + outcome.err for name, outcome in outcomes.items()}
    return outputs | {form: (folder / form).read_text() for form in FORMS}


def program(folder, section, secret):
    source = f'__attribute__((section("{section}"))) const char key[] = "{secret}";'
    call("cc", "-c", "-x", "c", "-o", folder / "program", "-", input=source)
    return (folder / "program").read_bytes()


def with_function(name, constant):
    module = compile(f"def f(): return {constant!r}", "a.py", "exec")
    function = module.co_consts[0].replace(co_name=name, co_qualname=name)
    return bytecode("")[:16] + marshal.dumps(module.replace(co_consts=(function, None)))


def core_dump(name):
    """Its note has the name of the process, which the kernel has cut."""
    info = bytes(40) + name.encode()[:15].ljust(96, b"\0")
    note = struct.pack("<3I8s", 5, len(info), 3, b"CORE") + info
    header = struct.pack(
        "<16s2HI3QI6H", b"\x7fELF\2\1\1", 4, 62, 1, 0, 64, 0, 0, 64, 56, 1, 0, 0, 0
    )
    return header + struct.pack("<2I6Q", 4, 0, 120, 0, 0, len(note), 0, 4) + note


def locked(name):
    archive = bytearray(zipped({name: b"x"}))
    archive[6] |= 1
    return bytes(archive)


def files(plant, folder):
    """Each name is of something that is reported."""
    other, user = token(seed="other"), plant("account")
    tool = file(f"usr/bin/{plant('packaged program')}", Path(shutil.which("id")).read_bytes())
    sudoers = f"{user} ALL=({plant('sudo user')},root) NOPASSWD: /bin/{plant('sudo command')}\n"
    return [
        file("etc/passwd", PASSWD + f"{user}:x:7:7:{plant('gecos')}:/{plant('home')}:/bin/sh\n"),
        file("etc/group", GROUP + f"{plant('group')}:x:0:{user}\ndocker:x:9:{user}\n"),
        file("etc/shadow", f"{plant('shadow')}::1::::::\nroot::1::::::\n", mode=0o666),
        file("etc/sudoers", sudoers + f"@include /etc/{plant('sudo include')}\n"),
        file("etc/text", f"before {plant('content')} after {other}"),
        file("etc/.env", f"{plant('variable')}_TOKEN={other}\nA_PASSWORD={plant('setting')}\n"),
        file(f"name/{plant('file name')}.py"),
        file(f"name/old-{plant('part of a name')}.bak/a.py"),
        file(f"{plant('folder name')}/a.pyc", bytecode(f"KEY = {plant('constant')!r}"), mode=0o666),
        file("code/a.pyc", with_function(plant("function"), other)),
        file("xattr.py", pax_headers={"SCHILY.xattr.user.a": plant("xattr")}),
        file("xattr2.py", pax_headers={f"SCHILY.xattr.user.{plant('xattr name')}": other}),
        file("owner.py", uname=plant("tar owner")),
        kit.symlink("link.py", f"/{plant('link target')}"),
        kit.hardlink(f"{plant('hard link')}.py", "owner.py"),
        file("a.zip", zipped({f"{plant('zip member')}.py": plant("zip content").encode()})),
        file("a.tgz", COMPRESSORS["gz"](kit.tar([file(f"{plant('tar member')}/k", other)]))),
        file("locked.zip", locked(plant("locked member"))),
        file("a.whl", wheel(plant("wheel"), {"w.py": b""})),
        file("program", program(folder, plant("section"), other)),
        file("core", core_dump(plant("dumped process"))),
        *distribution(plant("distribution"), {"d.py": ""}, direct_url={"url": "file:///a"}),
        *dpkg_package(plant("package"), tool),
        file("copy", tool[1], mode=0o4755),
    ]


def an_image(plant, folder):
    gone = f"gone/{plant('deleted name')}.py"
    built = image(
        [*files(plant, folder), file(gone, plant("deleted content"))],
        [kit.whiteout(gone), kit.folder(plant("path"), 0o777)],
        [file(f"{plant('before the damage')}.py"), file(plant("cut short"), bytes(9000))],
        [kit.hardlink(plant("dangling link"), plant("its target"))],
        [file(f"../{plant('outside')}.py"), file(f"etc/text/{plant('beneath a file')}.py")],
        accounts=[],
        history=[{"created_by": f"{plant('history')} x", "comment": plant("comment")}] * 5,
        User=plant("account"),
        WorkingDir=f"/{plant('working folder')}",
        Entrypoint=["python3", f"{plant('script')}.py"],
        Cmd=[plant("argument")],
        Healthcheck={"Test": ["CMD", plant("health check")]},
        Labels={"a": plant("label"), f"{plant('label name')}.token": token(seed="label 2")},
        Volumes={f"/{plant('volume')}": {}},
        Env=[f"A={plant('env')}", f"{plant('env name')}={token()}", f"PATH=/{plant('path')}"],
    )
    built.layers[2] = built.layers[2][:4096]
    built.name, built.architecture = f"a:{plant('tag')}", plant("architecture")
    path = folder / f"{plant('archive name')}.tar"
    built.settings["Env"] += [f"{name}={value}" for name, value in plant.names().items()]
    path.write_bytes(kit.archive(kit.docker_members(built)))
    return path


@each_kind
def test_nothing_leaks_from_an_image(kind, tmp_path):
    plant = Plants(kind)
    outputs = outputs_of(tmp_path, "--image", an_image(plant, tmp_path))
    assert plant.leaks(outputs) == {}
    assert len(json.loads(outputs["json"])["findings"]) > 10


@each_kind
def test_nothing_leaks_into_the_cache_or_out_of_it(kind, tmp_path, save):
    plant = Plants(kind)
    entries, plain = files(plant, tmp_path), file(f"{plant('name in a plain layer')}.py")
    names = file(".env", "".join(f"{name}={value}\n" for name, value in plant.names().items()))
    built = image(entries, [names], [plain], accounts=[], User=plant("account"))
    arguments = "--image", save(built), "--cache", tmp_path / "cache"
    assert sbx(*arguments).code == 1
    stored = {path: path.read_text("latin-1") for path in (tmp_path / "cache").iterdir()}
    assert stored and plant.leaks(stored | outputs_of(tmp_path, *arguments)) == {}


def test_the_same_places_do_show_what_is_no_secret(tmp_path):
    plant = Plants("random value")
    plant.needs_name = False
    shown = plant.leaks(outputs_of(tmp_path, "--image", an_image(plant, tmp_path)))
    names = {"file name", "deleted name", "zip member", "locked member", "function", "section"}
    assert shown.keys() >= names | {"account", "env name", "architecture", "archive name"}


@each_kind
def test_nothing_leaks_from_the_report_of_a_user_that_is_not_there(kind, tmp_path, save):
    plant = Plants(kind)
    built = image(User=f"{plant('user')}:{plant('group')}")
    built.settings["Env"] = [f"{name}={value}" for name, value in plant.names().items()]
    assert plant.leaks(outputs_of(tmp_path, "--image", save(built))) == {}


@each_kind
def test_nothing_leaks_from_a_folder(kind, tmp_path):
    plant = Plants(kind)
    (tmp_path / "root.tar").write_bytes(kit.tar(files(plant, tmp_path)))
    root = tmp_path / plant("root")
    (root / plant("too deep") / ("d/" * 300)).mkdir(parents=True)
    call("tar", "--xattrs", "-xpf", tmp_path / "root.tar", "-C", root)
    (root / ".env").write_text("".join(f"{n}={v}\n" for n, v in plant.names().items()))
    assert plant.leaks(outputs_of(tmp_path, "--rootfs", root, "--user=7")) == {}


def refused_images(plant):
    sound = kit.docker_members(image())
    [manifest] = json.loads(sound["manifest.json"])
    first, second, foreign = image(), image([file("a")]), image()
    first.name, second.name, foreign.system = plant("tag"), f"a:{plant('tag 2')}", plant("system")
    yield kit.docker_members(first, second)
    yield kit.docker_members(foreign)
    yield sound | {"manifest.json": kit.encode([manifest | {"Config": plant("config")}])}
    yield sound | {"manifest.json": kit.encode([manifest | {"Layers": [plant("layer")]}])}
    yield sound | {"manifest.json": f"[{plant('not JSON')}".encode()}
    for padding in range(900, 1020, 15):  # so that a message is cut within the secret
        name = "a/" * (padding // 2) + plant("long name")
        yield sound | {"manifest.json": kit.encode([manifest | {"Config": name}])}
        yield sound | {"manifest.json": kit.encode([manifest | {"Layers": [name]}])}
    layout = kit.Layout()
    descriptor = layout.image(image())
    yield layout.members(descriptor | {"digest": f"sha256:{plant('digest')}"})
    yield layout.members(descriptor | {"mediaType": plant("media type")})
    layer = layout.blob(plant("layer type"), b"x")
    yield layout.members(layout.manifest(layout.blob(kit.OCI_CONFIG, image().config()), [layer]))


def test_no_token_leaks_from_a_refusal(save):
    plant = Plants("token")
    outcomes = [sbx("--image", save(members)) for members in refused_images(plant)]
    assert plant.leaks({n: one.out + one.err for n, one in enumerate(outcomes)}) == {}
    assert sum("[redacted" in one.out + one.err for one in outcomes) > 3


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["token", "random value", "password"])
def test_nothing_leaks_from_a_running_sandbox(kind, start, tmp_path):
    plant = Plants(kind)
    setup = f"""
        mkdir {plant('mount point')} srv/{plant('mount source')} {plant('hung')}
        mount -t tmpfs {plant('device')} {plant('mount point')} && touch {plant('mount point')}/a.py
        mount --bind srv/{plant('mount source')} media
        cp bin/sleep srv/{plant('program')} && touch {plant('open file')} {plant('deleted file')}
        chmod 600 {plant('open file')} {plant('deleted file')}
        mknod dev/fuse c 10 229 && exec 7<> dev/fuse
        mount -it fuse -o fd=7,rootmode=40000,user_id=0,group_id=0,allow_other a {plant('hung')}
        ip link add {plant('interface')[:15]} type veth peer name other
        ip link set other up && ip link set {plant('interface')[:15]} up
        ip address add 192.0.2.2/24 dev {plant('interface')[:15]}
        ip route add default dev {plant('interface')[:15]}
        echo search {plant('search domain')[:63]}.test > etc/resolv.conf
        echo 192.0.2.1 {plant('hosts file')} > etc/hosts
        echo {plant('kernel command line')} > ../cmdline
        echo {plant('account')}:x:1000:1000::/:/bin/sh > etc/passwd
    """
    script = f"""
        def run(path, *arguments):
            beside(lambda: (os.write(1, b"."), os.execve(path, ["a", *arguments], {{}})))
        run("/srv/{plant('program')}", "999")
        run("/bin/sh", "-c", "/bin/sleep 999; :", "{plant('argument')}")
        beside(lambda: (prctl(PR_SET_NAME, b"{plant('name')}"), drop()))
        beside(lambda: execute("prctl(PR_SET_NAME, open('/name', 'rb').read()); idle()"))
        held = [open("/{plant('open file')}"), open("/{plant('deleted file')}")]
        os.unlink("/{plant('deleted file')}")
        memory = os.memfd_create("{plant('memfd')}"), "{plant('memory')}".encode("utf-32")
        os.chdir("/{plant('mount point')}")
        import socket
        (peer := socket.socket(type=socket.SOCK_DGRAM)).connect(("192.0.2.1", 9))  # sends nothing
        supervise(); drop(); serve()
    """
    setup += f"printf %s {plant('name from a file')} > name"
    proxy = f"http://a:{plant('proxy password')}@{plant('proxy')[:63]}.test"
    env = {"A": plant("environ"), plant("variable").replace("-", "_"): token(), "http_proxy": proxy}
    sandbox = start(script, setup=setup, env=SESSION | env | plant.names())
    outputs = outputs_of(tmp_path, "--pid", sandbox.pid)
    assert plant.leaks(outputs) == {}
    assert len(json.loads(outputs["json"])["processes"]) == 7


@each_kind
def test_nothing_leaks_from_a_capture(kind, tmp_path, save):
    plant = Plants(kind)
    me, names = "10.0.0.2", ("10.0.0.1", 53)
    looked_up = f"{plant('lookup')[:63]}.test"
    requests = [
        f"GET /{plant('path')}?a={plant('query')} HTTP/1.1\r\nHost: a.test\r\n\r\n",
        f"GET / HTTP/1.1\r\nHost: {plant('host')[:63]}.test\r\nA: {plant('header')}\r\n\r\n",
        f"CONNECT {plant('proxied')[:63]}.test:443 HTTP/1.1\r\n\r\n",
        f"POST / HTTP/1.1\r\nHost: b.test\r\n\r\n{plant('variable')}_TOKEN={token()}\n",
        plant("stream"),
    ]
    packets = [
        packetkit.udp((me, 999), names, packetkit.dns(looked_up)),
        packetkit.udp(names, (me, 999), packetkit.dns(looked_up, "192.0.2.4")),
        packetkit.udp((me, 999), ("192.0.2.99", 9), plant("datagram").encode()),
    ]
    reply = f"HTTP/1.1 200 {plant('reply')}\r\n\r\n".encode()
    requests.append("".join(f"https://a:{value}@a.test\n" for value in plant.names().values()))
    for n, request in enumerate(requests):
        ends = (me, 40000 + n), (f"192.0.2.{n}", 80)
        packets += packetkit.connection(*ends, request.encode(), reply=reply)
    capture = save(packetkit.pcap(packets), ".pcap")
    outputs = outputs_of(tmp_path, "--pcap", capture, "--allow=10.0.1.1:443")
    assert plant.leaks(outputs) == {}
    assert len(json.loads(outputs["json"])["network"]["outgoing"]) == 9
