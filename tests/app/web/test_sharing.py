"""One calculator for many: its settings, its token, and a real nginx in front of it."""

import os
import shutil
import socket
import ssl
import subprocess
import time

import httpx
import pytest
from anyio.from_thread import start_blocking_portal
from click.testing import CliRunner
from playwright.sync_api import expect
from starlette.responses import Response

from rocline.app.cli import main
from rocline.app.web.guards import Guard
from rocline.app.web.site import to_site

import support

TOKEN = "a-token-for-the-tests"
POINTS = {"scenarios": [{"fpr": "0.5", "tpr": "0.75"}]}
NGINX = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
  scgi_temp_path .;
  server {{
    listen 127.0.0.1:{port} ssl;
    ssl_certificate cert.pem; ssl_certificate_key key.pem;
    location /tools/roc/ {{
      {passing}
      client_max_body_size 1m; proxy_request_buffering off; proxy_max_temp_file_size 0;
    }}
  }}
}}
"""
PASSING = {
    "prefix taken off": "proxy_pass {address};",
    "prefix and host passed on": "proxy_pass {origin}; proxy_set_header Host $host;",
}


@pytest.fixture(params=PASSING)
def proxied(request, start_server, tmp_path):
    """The HTTPS address of a calculator with a token, under a path of nginx."""
    nginx = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    support.require(nginx and shutil.which("openssl"), "nginx or openssl is not installed")
    certify = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem "
        "-out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(certify.split(), cwd=tmp_path, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"https://127.0.0.1:{port}/tools/roc/"
    with start_server(public_url=url, token=TOKEN) as address:
        passing = PASSING[request.param].format(address=address, origin=address.rstrip("/"))
        (tmp_path / "nginx.conf").write_text(NGINX.format(port=port, passing=passing))
        with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as run:
            try:
                while not (tmp_path / "nginx.pid").exists():
                    assert run.poll() is None
                    time.sleep(0.02)
                yield url
            finally:
                run.terminate()


def test_behind_nginx_only_the_token_lets_a_user_in(proxied, tmp_path):
    trusted = ssl.create_default_context(cafile=tmp_path / "cert.pem")
    with httpx.Client(base_url=proxied, verify=trusted, trust_env=False, timeout=60) as user:
        for path in ("", "?token=wrong", "?token=%C3%A9", "api/setup", "js/main.js"):
            assert user.get(path).status_code == 401
        assert user.post("api/uploads", content=b"y,s\n").status_code == 401

        cookie = user.get("", params={"token": TOKEN}).headers["Set-Cookie"]
        assert all(flag in cookie for flag in ("HttpOnly", "Secure", "SameSite=lax"))
        assert [each.path for each in user.cookies.jar] == ["/tools/roc"]
        for origin, status in ((proxied.removesuffix("/tools/roc/"), 200), ("null", 403)):
            reply = user.post("api/points", json=POINTS, headers={"Origin": origin})
            assert reply.status_code == status


def test_a_class_shares_links_behind_nginx(proxied, open_page):
    teacher = open_page(f"{proxied}?token={TOKEN}", ignore_https_errors=True)
    expect(teacher.locator("#points-headline")).to_contain_text("0.8792")
    teacher.get_by_label("False positive rates").fill("0.5")
    teacher.get_by_label("True positive rates").fill("0.75")
    teacher.wait_for_url("**/*tpr=0.75*")
    link = teacher.url
    assert link.startswith(f"{proxied}#format=")

    student = open_page(link, ignore_https_errors=True)
    student.get_by_label("Access token").fill("a guess")
    student.keyboard.press("Enter")
    expect(student.get_by_role("alert")).to_contain_text("not this calculator's token")
    student.get_by_label("Access token").fill(TOKEN)
    student.keyboard.press("Enter")
    expect(student.locator("#points-headline")).to_contain_text("0.6250")

    student.get_by_role("tab", name="Data").click()
    table = {"name": "t.csv", "mimeType": "text/csv", "buffer": b"label,score\n0,1\n0,3\n1,2\n1,4"}
    student.set_input_files("#file", table)
    expect(student.locator("#data-headline")).to_contain_text("0.7500")


@pytest.mark.parametrize(
    ("settings", "has_token", "time_limit"),
    [
        ({}, False, None),
        ({"host": "localhost"}, False, None),
        ({"host": "0.0.0.0"}, True, 120),
        ({"host": "lab.example", "public": True, "time_limit": 5}, False, 5),
        ({"public_url": "https://lab.example/roc"}, True, 120),
        ({"token": TOKEN}, True, None),
    ],
)
def test_whatever_others_can_reach_has_a_token_and_a_time_limit(settings, has_token, time_limit):
    site = to_site(**settings)
    assert (len(site.token) > 20, site.time_limit) == (has_token, time_limit)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--public"], "--public needs --host or --public-url"),
        (["--public", "--token", TOKEN], "not both"),
        (["--token", "short"], "12 or more"),
        (["--host", ""], "is empty"),
        (["--public-url", "lab.example/roc"], "https://example.org/roc/"),
        (["--public-url", "https://lab.example/?a=1"], "no query"),
    ],
)
def test_unusable_settings_are_refused_with_a_remedy(arguments, message):
    result = CliRunner().invoke(main, ["serve", *arguments])
    assert (result.exit_code, message in result.stderr) == (2, True)


HUB = {"public_url": "HTTPS://Hub.example:443/user/a%40b/proxy/8642", "public": True}
NETWORK = {"host": "0.0.0.0", "public": True}


def guarded(settings, path, headers=None):
    """The guard's answer, with no socket opened."""
    transport = httpx.ASGITransport(Guard(Response(), to_site(**settings)))
    request = httpx.Request("GET", f"http://localhost{path}", headers=headers)
    with start_blocking_portal() as portal:
        return portal.call(transport.handle_async_request, request)


@pytest.mark.parametrize(
    ("settings", "headers", "status"),
    [
        (HUB, {"Host": "hub.example", "Origin": "https://hub.example"}, 200),
        (HUB, {"Host": "localhost:8642", "Origin": "https://hub.example"}, 200),
        (HUB, {"Host": "other.example"}, 403),
        (HUB, {"Host": "hub.example", "Origin": "https://other.example"}, 403),
        (NETWORK, {"Host": "lab:8642", "Origin": "http://lab:8642"}, 200),
        (NETWORK, {"Host": "lab:8642", "Origin": "http://other.example"}, 403),
    ],
)
def test_a_shared_calculator_answers_only_its_own_page(settings, headers, status):
    assert guarded(settings, "/api/points", headers).status_code == status


def test_the_prefix_gains_its_slash():
    reply = guarded(HUB, "/user/a%40b/proxy/8642?token=x")
    assert reply.headers["Location"] == "/user/a%40b/proxy/8642/?token=x"
