"""Starts the service on loopback, with the model from test_url_service.sh, and tests it."""
import concurrent.futures
import contextlib
import http.client
import json
import random
import select
import socket
import subprocess
import sys
import time
import urllib.parse

BENIGN_URL = "https://shop.example/news/story-7.html"
MALWARE_URL = "http://192.0.2.77/bins/7.exe"
PROGRAM = sys.argv[1]


@contextlib.contextmanager
def run_service(*options):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = subprocess.Popen(
        [PROGRAM, "serve", "-c", "empty.conf", "--listen", f"127.0.0.1:{port}",
                               "-o", "quarantine_store=absent/store.db", *options])
    try:
        while True:
            assert server.poll() is None, "the service did not start"
            with contextlib.suppress(ConnectionRefusedError):
                socket.create_connection(("127.0.0.1", port)).close()
                break
            time.sleep(0.02)
        yield port
    finally:
        server.terminate()
        assert server.wait() == 0


def send_request(port, target, body=None, method=None, **headers):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as client:
        client.request(method or ("GET" if body is None else "POST"), target, body,
                       {name.replace("_", "-"): value for name, value in headers.items()})
        response = client.getresponse()
        return response.status, response.read().decode()


def format_query(url):
    return "/?url=" + urllib.parse.quote(url, safe="")


def test_service_matches_url_command(port):
    assert send_request(port, "/health") == (200, "ok\n")
    assert send_request(port, format_query(BENIGN_URL)) == (200, "benign\n")
    assert send_request(port, format_query(MALWARE_URL)) == (200, "phishing\n")
    assert send_request(port, format_query(
        MALWARE_URL.replace("http", "hxxp").replace(".77", "[.]77")))[1] == "phishing\n"
    expected = json.loads(subprocess.run(
        [PROGRAM, "url", "-c", "empty.conf", "--json", "--model", "model", MALWARE_URL],
        stdout=subprocess.PIPE, check=False).stdout)
    assert expected["class"] == "malware"
    assert json.loads(send_request(port, format_query(MALWARE_URL) + "&format=json")[1]) == expected
    assert json.loads(
        send_request(port, format_query(MALWARE_URL), Accept="application/json")[1]) == expected


def test_batch_preserves_order(port):
    for end in "\n", "\r\n", "\r":
        body = "\ufeff" + end.join([MALWARE_URL, "", BENIGN_URL, MALWARE_URL]) + end
        assert send_request(port, "/", body.encode()) == (200,
            "phishing\ninvalid\nbenign\nphishing\n")
    body = f'[{MALWARE_URL}]\nurl,label\n{BENIGN_URL} {MALWARE_URL}\n7,"{MALWARE_URL}"\n'
    assert send_request(port, "/", body) == (200, "phishing\ninvalid\nphishing\nphishing\n")
    rows = json.loads(
        send_request(port, "/?format=json", json.dumps([BENIGN_URL, "", MALWARE_URL]))[1])
    assert [(row["url"], row["class"]) for row in rows] == [
        (BENIGN_URL, "benign"), ("", "invalid"), (MALWARE_URL, "malware")]
    assert send_request(port, "/", "a.example\n" * 10000)[1].count("\n") == 10000


def test_error_response_reports_cause(port):
    for status, cause, target, body, options in [
        (400, "missing", "/", None, {}),
        (400, "missing", "/?url=", None, {}),
        (400, "no valid host", format_query("mailto:"), None, {}),
        (400, "NUL", format_query(BENIGN_URL + "\0.example"), None, {}),
        (400, "percent-encode", "/?url=http://a.example/?x=1&t=2", None, {}),
        (400, "text or json", format_query(BENIGN_URL) + "&format=xml", None, {}),
        (414, "8192", format_query(BENIGN_URL + "x" * 8192), None, {}),
        (405, "GET or POST", "/", None, {"method": "DELETE"}),
        (400, "no URL", "/", "", {}),
        (400, "UTF-16", "/", BENIGN_URL.encode("utf-16"), {}),
        (400, "NUL", "/", BENIGN_URL + "\0", {}),
        (400, "not valid JSON", "/", '["a.example",', {}),
        (400, "array of strings", "/", '{"url": "a.example"}', {}),
        (400, "Element 2", "/", '["a.example", 7]', {}),
        (415, "form", "/", "url=a.example", {}),
        (413, "10000", "/", "a.example\n" * 10001, {}),
        (413, "1048576", "/", "", {"Content_Length": "1048577"}),
        (400, '{"error"', "/?format=json", None, {}),
    ]:
        response = send_request(port, target, body, **options)
        assert response[0] == status and cause in response[1], (target[:60], response)
    assert send_request(port, "/?url=" + "x" * 40000)[0] in (414, 431)


def test_service_handles_concurrent_random_input(port):
    generator = random.Random(1)
    urls = [b"http://a.example/" * (i % 2) + bytes(generator.choices(range(1, 256), k=i))
            for i in range(1, 200)]
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        for status, body in pool.map(
            lambda url: send_request(port, format_query(url) + "&format=json"), urls):
            assert (status, "score" in json.loads(body)) in ((200, True), (400, False))


def test_timeout_disconnects_slow_client(port):
    with socket.create_connection(("127.0.0.1", port)) as client:
        client.sendall(b"GET /health HTTP/1.1\r\nX-Slow: ")
        with contextlib.suppress(ConnectionError):
            for _ in range(600):
                client.sendall(b"x")
                if select.select([client], [], [], 0.1)[0]:
                    assert client.recv(1) == b""
                    return
            raise AssertionError("the connection is still open")


with run_service("--model", "model") as service_port:
    test_service_matches_url_command(service_port)
    test_batch_preserves_order(service_port)
    test_error_response_reports_cause(service_port)
    test_service_handles_concurrent_random_input(service_port)
with run_service("--model", "model", "--timeout", "1") as service_port:
    test_timeout_disconnects_slow_client(service_port)
with run_service("-o", "model=absent.model") as service_port:
    assert send_request(service_port, "/health")[0] == send_request(service_port,
        format_query(BENIGN_URL))[0] == 503
