"""Who the server lets in. Every request goes to a server started here, on loopback."""

import http.client
from urllib.parse import urlsplit

import pytest
from openreward.api._session.http import AuthenticationError

from playtest import play, running_server
from rustgrader import Access, SetupError


def status(server, path="/list_environments", **headers):
    connection = http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=30)
    connection.request("GET", path, headers={k.replace("_", "-"): v for k, v in headers.items()})
    with connection.getresponse() as response:
        connection.close()
        return response.status


def test_the_default_is_loopback_and_closed_to_web_pages(sql_server):
    assert urlsplit(sql_server.url).hostname == "127.0.0.1"
    assert status(sql_server) == status(sql_server, Host="localhost:1") == 200
    assert status(sql_server, Origin="http://page.example") == 403
    assert status(sql_server, "/v1/environments/local/sqliterust/required-secrets") == 200
    assert status(sql_server, Origin="null") == 403
    assert status(sql_server, Sec_Fetch_Site="cross-site") == 403
    assert status(sql_server, Host="rebound.example") == 403
    assert status(sql_server, Host="127.0.0.1.rebound.example") == 403
    assert status(sql_server, Content_Length=str(1 << 30)) == 413


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "server.example"])
def test_any_other_address_needs_a_key_or_a_proxy(host):
    with pytest.raises(SetupError, match="ENVSERVER_API_KEY"):
        Access(host, api_key="")
    assert Access(host, api_key="k").refusal("/create", {})[0] == 401
    assert Access(host, behind_proxy=True).refusal("/create", {"host": "server.example"}) is None


async def test_the_sdks_api_key_is_the_key(sql_corpus, tmp_path):
    options = ("--corpus", sql_corpus.path, "--runs", tmp_path)
    with running_server("sqliterust", *options, env={"ENVSERVER_API_KEY": "sesame"}) as server:
        assert (status(server), status(server, "/health")) == (401, 200)
        async with play(server, api_key="sesame") as agent:
            assert "sesame" not in await agent.bash("env")
        with pytest.raises(AuthenticationError):
            async with play(server, api_key="guess"):
                pass
