"""The names here are only headers: every request goes to the test's own server."""

import httpx
import pytest

from latentmt.serve.access import Access
from tests.serve.clients import QUESTION, post, upload


@pytest.mark.parametrize(
    ("host", "origin"),
    [
        ("localhost:5000", None),
        ("LOCALHOST.", None),
        ("app.localhost", None),
        ("[::1]:5000", "http://[::1]:5000"),
        ("127.0.0.1:8080", "http://127.0.0.1:8080"),
    ],
)
def test_loopback_names_and_the_servers_own_page_are_served(url, host, origin):
    assert post(url, {"Host": host} | ({"Origin": origin} if origin else {})).status_code == 200


@pytest.mark.parametrize(
    ("headers", "remedy"),
    [
        *(
            ({"Host": host, "Origin": f"http://{host}"}, "--allow-host")
            for host in ("site.example:5000", "localhost.site.example", "127.0.0.1.site.example", "[")
        ),
        ({"Host": "site.example"}, "--allow-host"),
        *(
            ({"Origin": origin}, "--allow-origin")
            for origin in ("https://site.example", "http://127.0.0.1:1", "null", "")
        ),
    ],
)
def test_another_site_is_refused_on_every_route(url, headers, remedy):
    for response in (
        post(url, headers),
        upload(url, "a.txt", QUESTION, headers),
        httpx.get(url, headers=headers),
    ):
        assert response.status_code == 403 and remedy in response.json()["error"]


def test_a_proxy_and_a_site_can_be_allowed(serving):
    options = "--allow-host", "Proxy.example:8443", "--allow-origin", "https://Site.example/"
    proxy, site = "https://proxy.example:8443", "https://site.example"
    with serving(*options) as server:
        statuses = [
            post(server.url, headers).status_code
            for headers in (
                {"Host": "proxy.example", "Origin": proxy},
                {"Origin": proxy},
                {"Origin": site},
                {"Host": "site.example"},
                {"Host": "proxy.example", "Origin": "https://other.example"},
            )
        ]
        preflight = httpx.options(
            f"{server.url}/translate", headers={"Origin": site, "Access-Control-Request-Method": "POST"}
        )
    assert statuses == [200, 200, 200, 403, 403]
    assert preflight.headers["access-control-allow-origin"] == site


def test_a_public_server_takes_any_name_unless_it_has_some_but_no_other_origin():
    unnamed, named = Access("0.0.0.0", True), Access("0.0.0.0", True, ["mine.example"])
    assert unnamed.refusal("any.example", "http://any.example") is None
    assert "--allow-origin" in unnamed.refusal("any.example", "http://site.example")
    assert "--allow-host" in named.refusal("any.example", None)
    assert Access(origins=["*"]).refusal("localhost", "http://site.example") is None


@pytest.mark.parametrize(
    ("option", "value"), [("--allow-host", "https://proxy.example"), ("--allow-origin", "site.example")]
)
def test_a_name_that_could_never_match_is_refused(command, option, value):
    result = command("serve", option, value)
    assert result.returncode == 2 and b"such as" in result.stderr
