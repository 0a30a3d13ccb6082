"""Where credentials come from, and where they may go."""

import contextlib
import itertools
import json
import os
import subprocess
import threading
from pathlib import Path

import imagekit as kit
import pytest
from engines import wait_until
from registries import (
    NEAR,
    PASSWORD,
    SOURCES,
    USER,
    Mock,
    Reply,
    auths,
    encoded,
    free_port,
    home,
    keeps_quiet,
    listening,
    make_certificate,
    redirect,
    refusal,
)
from support import BINARY, call, fill, need_root, report, sbx

WRONG = {"auth": encoded(password="wrong")}
SIGNATURE = fill("{24:alnum}", "signature")


@pytest.fixture
def serve():
    with contextlib.ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(Mock(*arguments, **options))


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    return make_certificate(tmp_path_factory.mktemp("tls"))


@pytest.fixture
def near():
    need_root()
    call("ip", "address", "add", f"{NEAR}/32", "dev", "lo")
    yield NEAR
    call("ip", "address", "delete", f"{NEAR}/32", "dev", "lo")


def is_read(*arguments, **options):
    got = report("--image", *arguments, **options)
    return (got.paths("python-source"), got["gaps"]) == (SOURCES, [])


def helper(folder, script, name="test"):
    """It notes each server that it is asked for."""
    path = folder / f"bin/docker-credential-{name}"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'#!/bin/sh\nread -r server\necho "$1 $server" >> {folder}/asked\n{script}\n')
    path.chmod(0o755)


def answer(user=USER, secret=PASSWORD):
    return f"echo '{json.dumps({'Username': user, 'Secret': secret})}'"


def test_a_login_is_found_wherever_docker_and_podman_keep_it(serve, tmp_path):
    mock = serve()
    mock.wants_password()
    host, right = mock.address, {"auth": encoded()}
    usual = kit.encode(auths(host))
    saved = b"\xef\xbb\xbf" + json.dumps(auths(host), indent=1).replace("\n", "\r\n").encode()
    scoped = {host: WRONG, f"{host}/team": right, f"{host}/team/ap": WRONG}
    cases = [
        (".docker/config.json", saved, {}),
        (".docker/config.json", kit.encode(auths(f"https://{host}/v2/")), {}),
        (".docker/config.json", kit.encode(auths(host, username=USER, password=PASSWORD)), {}),
        ("own/config.json", usual, {"DOCKER_CONFIG": "own"}),
        ("own.json", saved, {"REGISTRY_AUTH_FILE": "own.json"}),
        ("run/containers/auth.json", kit.encode({"auths": scoped}), {}),
        (".config/containers/auth.json", usual, {}),
        (
            ".docker/config.json",
            kit.encode(auths(host, **WRONG)),
            {"DOCKER_AUTH_CONFIG": usual.decode()},
        ),
    ]
    for index, (path, text, variables) in enumerate(cases):
        user = kit.write_folder(tmp_path / str(index), {path: text})
        assert is_read(mock.image, env=home(user, **variables), cwd=user), path
    assert mock.logins() == {f"Basic {encoded()}"}


def test_a_login_goes_to_its_own_registry_alone_and_a_wrong_one_once(serve, tmp_path):
    own, other = serve(), serve()
    own.wants_password(), other.wants_password()
    config = {"auths": {own.address: {"auth": encoded()}, "127.0.0.1": {"auth": encoded()}}}
    assert is_read(own.image, env=home(tmp_path, config))
    assert "401" in sbx("--image", other.image, env=home(tmp_path, config)).error
    assert other.logins() == set()

    assert (
        "401"
        in sbx("--image", other.image, env=home(tmp_path, auths(other.address, **WRONG))).error
    )
    assert sum("Authorization" in request.headers for request in other.seen) == 1


def test_a_helper_is_asked_once_and_only_when_a_login_is_wanted(serve, tmp_path):
    mock = serve()
    helper(tmp_path, answer())
    helper(tmp_path, "echo credentials not found in native keychain; exit 1", "empty")
    config = {"credsStore": "absent", "credHelpers": {mock.address: "test"}}
    assert is_read(mock.image, env=home(tmp_path, config)) and not (tmp_path / "asked").exists()

    mock.wants_password()
    assert is_read(mock.image, env=home(tmp_path, config | auths(mock.address, **WRONG)))
    assert (tmp_path / "asked").read_text() == f"get {mock.address}\n"
    assert is_read(mock.image, env=home(tmp_path, {"credsStore": "test"}))
    assert is_read(mock.image, env=home(tmp_path, {"credsStore": "empty"} | auths(mock.address)))


def test_a_broken_file_or_helper_is_named_and_not_quoted(serve, tmp_path):
    mock = serve()
    mock.wants_password()
    helper(tmp_path, f"echo {PASSWORD}; echo {PASSWORD} >&2; exit 3", "failing")
    helper(tmp_path, f"echo {PASSWORD}", "babbling")
    for config, expected in [
        (kit.encode(auths(mock.address))[:-1], "config.json is not valid JSON"),
        (b"[]", "config.json is not a JSON object"),
        (auths(mock.address, auth=PASSWORD), f"config.json: the auth of {mock.address} is not"),
        (
            {"credsStore": "absent"},
            "config.json: the credential helper docker-credential-absent: not installed",
        ),
        ({"credsStore": "failing"}, "docker-credential-failing: it failed with status 3"),
        ({"credsStore": "babbling"}, "docker-credential-babbling: its answer is not"),
        ({"credsStore": "../x"}, "has no slash"),
    ]:
        error = sbx("--image", mock.image, env=home(tmp_path, config)).error
        assert expected in error and keeps_quiet(error, PASSWORD, encoded())
    env = home(tmp_path, {}, DOCKER_AUTH_CONFIG=PASSWORD)
    assert "DOCKER_AUTH_CONFIG is not a JSON object" in sbx("--image", mock.image, env=env).error


@pytest.mark.parametrize("field", ["token", "access_token"])
def test_an_anonymous_pull_gets_a_token_for_each_scope(field, serve, tmp_path):
    mock = serve()
    asked = {"service": ["a,b"], "scope": ["r:a:pull,x", "r:b:pull"]}
    issued = mock.wants_token(field, admits=lambda r: (r.query, r.authorization) == (asked, None))
    assert is_read(mock.image, env=home(tmp_path)) and len(issued) == 1


def test_an_identity_token_is_traded_and_a_registry_token_is_sent(serve, tmp_path):
    def admits(request):
        grant = [request.query.get(name) for name in ("grant_type", "refresh_token")]
        return (request.command, grant) == ("POST", [["refresh_token"], [PASSWORD]])

    mock = serve()
    issued = mock.wants_token("access_token", admits=admits)
    helper(tmp_path, answer("<token>"))
    entry = auths(mock.address, auth=encoded(password=""), identitytoken=PASSWORD)
    assert is_read(mock.image, env=home(tmp_path, entry))
    assert is_read(mock.image, env=home(tmp_path, {"credsStore": "test"}))
    assert is_read(mock.image, env=home(tmp_path, auths(mock.address, registrytoken=issued[-1])))
    assert len(issued) == 2


def test_a_token_that_expires_in_mid_pull_is_renewed_within_bounds(serve, tmp_path):
    mock = serve()
    issued = mock.wants_token()
    guard, layer, turns = mock.hook, mock.layers[0], itertools.count()

    def expire(request):
        reply = guard(request)
        if not reply and request.name == layer and next(turns) == 0:
            issued.append("another's")
            return Reply(200, mock.content(layer), cut=5000)
        return reply

    mock.hook = expire
    assert is_read(mock.image, env=home(tmp_path)) and len(issued) == 3
    assert mock.requests(layer)[-1].headers["Range"] == "bytes=5000-"

    mock.hook = lambda request: (guard(request), issued.append("another's"))[0]
    mock.seen.clear()
    assert "401" in sbx("--image", mock.image, env=home(tmp_path)).error
    assert len(mock.requests("token")) == 2


@pytest.mark.parametrize("body", [b"<html>", b'{"token": "a\\r\\nX-Added: b"}'])
def test_a_reply_that_is_no_token_is_an_error(body, serve, tmp_path):
    mock, realm = serve(), serve()
    mock.wants_token(realm=f"{realm.url}/token")
    realm.hook = lambda request: Reply(200, body)
    assert "gave no valid token" in sbx("--image", mock.image, env=home(tmp_path)).error


def test_a_redirect_to_another_origin_drops_the_login_and_keeps_the_query(serve, tmp_path):
    mock, storage = serve(), serve()
    mock.wants_password()
    env = home(tmp_path, auths(mock.address))
    first, second = mock.layers
    signed = f"/a/{first}?X-Sig={SIGNATURE}%2f%2B+&b=~"
    mock.faults = {first: [redirect(storage.url + signed)], second: [redirect(f"/moved/{second}")]}
    assert is_read(mock.image, env=env)
    assert [request.path for request in storage.seen] == [signed]

    challenge = f'Bearer realm="{storage.url}/token"'
    storage.hook = lambda request: refusal(401, SIGNATURE, WWW_Authenticate=challenge)
    mock.faults = {first: [redirect(storage.url + signed)]}
    got = report("--image", mock.image, env=env)
    assert f"redirected to {storage.address}, which answered 401" in got.gaps("secret-in-file")
    assert keeps_quiet(got.text + got.err, SIGNATURE)
    assert (storage.logins(), storage.requests("token")) == (set(), [])


def test_a_token_service_that_redirects_passes_no_login_on(serve, tmp_path):
    mock, realm, other = serve(), serve(), serve()
    mock.wants_token(realm=f"{realm.url}/token")
    realm.hook = lambda request: redirect(f"{other.url}/token")
    for entry in ({}, {"identitytoken": PASSWORD}):
        assert (
            "404"
            in sbx("--image", mock.image, env=home(tmp_path, auths(mock.address, **entry))).error
        )
    assert [(r.headers["Authorization"], r.headers["Content-Length"]) for r in other.seen] == [
        (None, None)
    ] * 2


def test_a_registrys_words_are_bounded_and_never_repeat_a_secret(serve, tmp_path):
    mock = serve()
    issued = mock.wants_token()
    env = home(tmp_path, auths(mock.address))
    for message, shown in [
        (f"bad password {PASSWORD[:12]}", "403 Forbidden; check"),
        (f"bad login {encoded()[4:24]}", "403 Forbidden; check"),
        (f"bad token {fill('{40:url}', 2)[:20]}", "403 Forbidden; check"),
        (f"see https://a.test/{SIGNATURE} or sig={SIGNATURE}", "(see ... or ...)"),
        ("two\nlines \x1b[2J --help", "(two lines ... --help)"),
        ("long " * 9999, "long ...)"),
    ]:
        mock.faults = {"latest": [refusal(403, message)]}
        error = sbx("--image", f"docker://{mock.image}", env=env).error
        assert shown in error and len(error) < 500
        assert keeps_quiet(error, PASSWORD, encoded(), SIGNATURE, *issued)


def test_plain_http_beyond_loopback_must_be_asked_for(serve, near, certificate, tmp_path):
    plain, secure, local = serve(host=near), serve(certificate, near), serve()
    env = home(tmp_path, auths(secure.address), SSL_CERT_FILE=certificate[0])
    assert "add --plain-http" in sbx("--image", plain.image, env=env).error

    for origin, target in [(secure, plain), (secure, local), (serve(), plain)]:
        origin.hook = lambda request: redirect(f"{target.url}/latest")
        assert "needs --plain-http" in sbx("--image", origin.image, env=env).error
        origin.wants_token(realm=f"{target.url}/token")
        assert "needs --plain-http" in sbx("--image", origin.image, env=env).error
    assert plain.seen == local.seen == []
    assert is_read(plain.image, "--plain-http", env=env)

    local.hook = lambda request: redirect("file:///dev/null")
    assert "not an http or https URL" in sbx("--image", local.image, env=env).error


def test_a_real_proxy_carries_the_pull_and_its_password_is_not_shown(
    serve, near, certificate, tmp_path
):
    mock, port, password = serve(certificate, near), free_port(), fill("{16:alnum}")
    (tmp_path / "conf").write_text(f"Listen 127.0.0.1\nPort {port}\nBasicAuth me {password}\n")
    target = (mock.image, "--registry-ca", certificate[0])
    with listening(port, "tinyproxy", "-d", "-c", tmp_path / "conf") as proxy:
        assert is_read(*target, env=home(tmp_path, HTTPS_PROXY=f"http://me:{password}@{proxy}"))
        for wrong, expected in [
            (f"{password}x@{proxy}", "the proxy answered 40"),
            (f"{password}@[", ""),
        ]:
            env = home(tmp_path, HTTPS_PROXY=f"http://me:{wrong}")
            error = sbx("--image", *target, env=env).error
            assert f"through HTTPS_PROXY: {expected}" in error and keeps_quiet(error, password)
            assert is_read(*target, env=env | {"NO_PROXY": mock.address})


def test_a_short_name_is_docker_hubs_with_its_login(serve, certificate, tmp_path):
    need_root()  # so that not even a broken build could reach the real one
    hub, proxy = serve(certificate), serve()
    proxy.tunnel = hub
    hub.wants_password()
    helper(tmp_path, answer())
    key = "https://index.docker.io/v1/"
    for config in (auths(key), auths("docker.io"), {"credHelpers": {key: "test"}}):
        env = home(tmp_path, config, https_proxy=proxy.url, SSL_CERT_FILE=certificate[0])
        assert is_read("debian", env=env)
    assert {request.path for request in proxy.seen} == {"registry-1.docker.io:443"}
    assert hub.seen[0].path == "/v2/library/debian/manifests/latest"
    assert (tmp_path / "asked").read_text() == f"get {key}\n"
    assert "not trusted" in sbx("--image", "other.test/a", env=env).error


def test_a_short_name_is_not_sought_elsewhere_if_an_engine_might_have_it(serve, tmp_path):
    need_root()
    mock = serve()
    kit.write_folder(tmp_path, {"bin/podman": b"#!/bin/sh\necho locked >&2; exit 125\n"})
    (tmp_path / "bin/podman").chmod(0o755)
    env = home(tmp_path, CONTAINER_HOST="ssh://a.invalid", https_proxy=mock.url)
    error = sbx("--image", "agent", env=env).error
    assert "Podman: locked" in error and "--image docker://agent" in error and mock.seen == []
    assert is_read(mock.image, env=env)


def memory_of(pid):
    """Its own writable memory, but for the reservations of a sanitizer."""
    with open(f"/proc/{pid}/mem", "rb", 0) as memory:
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            start, end = (int(edge, 16) for edge in line.split()[0].split("-"))
            if line.split()[1] == "rw-p" and end - start < 1 << 25:
                yield os.pread(memory.fileno(), end - start, start)


def test_a_worker_holds_no_socket_and_no_credentials(serve, tmp_path):
    need_root()
    mock, arrived = serve(), threading.Event()
    issued = mock.wants_token()
    guard, layer = mock.hook, mock.layers[0]
    mock.hook = lambda request: guard(request) or request.name == layer and arrived.set()
    mock.faults = {layer: [Reply(200, mock.content(layer), cut=9, stalls=True)]}

    need_root()
    # With a context and no DOCKER_HOST, the parent reads config.json before it forks.
    config = auths(mock.address) | {"currentContext": "own"}
    env = home(tmp_path, config, DOCKER_AUTH_CONFIG=json.dumps(auths("a.test", **WRONG)))
    env["HTTPS_PROXY"] = f"http://me:{SIGNATURE}@127.0.0.1:9"
    context = kit.encode({"Endpoints": {"docker": {"Host": env.pop("DOCKER_HOST")}}})
    kit.write_folder(
        tmp_path / ".docker/contexts/meta", {f"{kit.digest(b'own')[7:]}/meta.json": context}
    )

    def workers():
        for pid in Path(f"/proc/{audit.pid}/task/{audit.pid}/children").read_text().split():
            if "CapEff:\t0000000000000000" in Path(f"/proc/{pid}/status").read_text():
                yield pid

    command = ["/usr/bin/taskset", "--cpu-list", str(min(os.sched_getaffinity(0))), BINARY]
    with subprocess.Popen(
        [*command, "--image", mock.image], env=env, stdin=subprocess.DEVNULL
    ) as audit:
        try:
            assert arrived.wait(60)
            wait_until(lambda: list(workers()), "the worker's start")
            [worker] = workers()
            held = list(Path(f"/proc/{worker}/fd").iterdir())
            assert not any("socket" in os.readlink(fd) for fd in held if int(fd.name) != 2)
            environ = Path(f"/proc/{worker}/environ").read_text()
            assert set(environ) == {"\0"}
            files = [fd.read_bytes() for fd in held if "memfd" in os.readlink(fd)]
            for data in itertools.chain(files, memory_of(worker)):
                assert not any(one.encode() in data for one in (PASSWORD, encoded(), *issued))
        finally:
            audit.kill()
