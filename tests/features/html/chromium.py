#!/usr/bin/env python3
"""Checks that headless Chromium renders the expected text and link hosts for pages.txt.

test_html_document checks Phishweir against the same file. No resource is fetched, and no page's
script runs.
"""
import json
import os
import pathlib
import re
import subprocess
import sys
import tempfile
import urllib.parse

TEST_DIRECTORY = pathlib.Path(__file__).parent
HARNESS = """<!doctype html><meta charset=utf-8>
<meta http-equiv=Content-Security-Policy
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<iframe sandbox=allow-same-origin width=800 height=600></iframe>
<script>const PAGES = %s;\n%s</script>"""


def render_pages(pages):
    """Returns the visible text and the link hosts of each of `pages`."""
    with tempfile.TemporaryDirectory() as temp_directory:
        harness = pathlib.Path(temp_directory, "harness.html")
        harness.write_text(
            HARNESS % (json.dumps(pages).replace("<", "\\u003c"),
                       (TEST_DIRECTORY / "chromium.js").read_text()))
        command = [os.environ.get("CHROMIUM", "chromium"), "--headless", "--disable-gpu",
                   "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
                   "--no-proxy-server", f"--user-data-dir={temp_directory}", "--dump-dom",
                   harness.as_uri()]
        if os.geteuid() == 0:
            command.append("--no-sandbox")
        process = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    match = re.search(r"<body>(%5B.*)</body>", process.stdout)
    if not match:
        sys.exit("Chromium printed no JSON result; stderr:\n" + process.stderr)
    return json.loads(urllib.parse.unquote(match[1]))


def read_cases():
    for block in (TEST_DIRECTORY / "pages.txt").read_text(encoding="utf-8").split("\n== ")[1:]:
        name, *lines = block.strip().split("\n")
        expected = dict(line[2:].split(":", 1) for line in lines if line.startswith("= "))
        page = "\n".join(line for line in lines if not line.startswith("= "))
        yield name, page, expected.get("text", "").split(), set(expected.get("hosts", "").split())


def main():
    cases = list(read_cases())
    results = render_pages([case[1] for case in cases])
    match_count = 0
    for (name, _, words, hosts), actual in zip(cases, results):
        if (actual["text"].split(), set(actual["hosts"])) == (words, hosts):
            match_count += 1
        else:
            print(f"{name}: Chromium rendered {actual}")
    print(f"Chromium agrees on {match_count} of {len(cases)} pages")
    return match_count != len(cases)


if __name__ == "__main__":
    sys.exit(main())
