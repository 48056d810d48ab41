"""A real server says when it cannot work, and says nothing alarming when it is stopped."""

import contextlib
import resource
import socket
from urllib.parse import urlsplit

import httpx
import pytest

from tests.crashes.cluster import cluster_in, said


def readiness(url):
    answer = httpx.get(f"{url}readyz", trust_env=False)
    return answer.status_code, answer.json()["status"]


@pytest.mark.slow
def test_a_server_that_cannot_write_is_not_ready_and_a_stop_leaves_no_traceback(tmp_path):
    with cluster_in(tmp_path, None) as cluster:
        server = cluster.start("serve", "--data", "data", "--port", 0, "--bot-port", 0)
        url = said(server, "Naipes Arena is at")
        assert readiness(url) == (200, "ok")
        usual = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (4096, usual[1]))
        assert readiness(url) == (503, "cannot_write")
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, usual)
        assert readiness(url) == (200, "ok")

        with contextlib.closing(
            socket.create_connection(("127.0.0.1", urlsplit(url).port))
        ) as slow:
            slow.sendall(
                b"POST /sign-in HTTP/1.1\r\nHost: arena\r\nExpect: 100-continue\r\n"
                b"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: 50\r\n\r\n"
            )
            assert b"100 Continue" in slow.recv(1000)
            server.terminate()
            assert server.wait() == 0
        log = server.log.read_text()
        assert "Cancel 1 running task" in log
        assert "CancelledError" not in log and "Traceback" not in log


def test_a_site_with_no_worker_says_so(tmp_path, postgres_url):
    with cluster_in(tmp_path, postgres_url) as cluster:
        site = cluster.arena("serve", "--site-only", "--port", 0, "--bot-port", 0)
        assert said(site, "no worker is running")
        assert readiness(said(site, "Naipes Arena is at")) == (200, "ok")
