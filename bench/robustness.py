#!/usr/bin/env python3
"""Measures the verdicts of phishing messages and ham after adversarial modifications.

usage: bench/robustness.py PHISHWEIR PHISH_GLOB HAM_DIRECTORY [SCAN_OPTION...]

PHISH_GLOB is one or more patterns for directories, separated by colons.
"""
import email
import email.encoders
import email.message
import glob
import html
import json
import pathlib
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable

RELAY = re.compile(r"received|return-path|authentication-results|dkim-|arc-|x-|message-id", re.I)
POPULAR_HOSTS = ["www.wikipedia.org", "www.microsoft.com", "www.bbc.co.uk", "github.com",
    "www.apple.com"]
LIST_HOST = "lists.debian.org"
SENDERS = [
    "PayPal <service@paypal.com>",
    "Amazon <auto-confirm@amazon.com>",
    "GitHub <noreply@github.com>",
    "Microsoft <no-reply@microsoft.com>",
]
Mail = email.message.Message
Mutation = Callable[[Mail, Mail], None]


def get_text_parts(mail: Mail) -> list[Mail]:
    return [part for part in mail.walk() if part.get_content_type() in ("text/plain", "text/html")]


def swap_relay_headers(mail: Mail, other: Mail) -> None:
    for name in set(filter(RELAY.match, mail.keys())):
        del mail[name]
    for name, value in other.raw_items():
        if RELAY.match(name):
            mail[name] = value


def get_ham_text(ham: Mail) -> str:
    plain = [part for part in get_text_parts(ham) if part.get_content_subtype() == "plain"]
    return plain[0].get_payload(decode=True).decode("ascii", "ignore")[:2000] if plain else ""


def add_content(mail: Mail, text: str, hosts: list[str], style: str | None = None) -> None:
    """Appends `text` and links to `hosts` or, with a CSS `style`, puts them first in a box."""
    for part in get_text_parts(mail):
        if part.get_content_subtype() == "html":
            links = "".join(f'<a href="https://{host}/">{host}</a> ' for host in hosts)
            content = f'<div style="{style or ""}"><p>{html.escape(text)}</p>{links}</div>'
        else:
            content = "\n\n" + text + "".join(f"\nhttps://{host}/" for host in hosts) + "\n\n"
        body = part.get_payload(decode=True)
        part.set_payload(content.encode() + body if style else body + content.encode())
        del part["Content-Transfer-Encoding"]
        email.encoders.encode_base64(part)


def append_ham_text(mail: Mail, ham: Mail) -> None:
    add_content(mail, get_ham_text(ham), POPULAR_HOSTS)


def prepend_ham_box(mail: Mail, ham: Mail) -> None:
    add_content(mail, get_ham_text(ham), [], "height:20px;overflow:auto")


def append_links(mail: Mail, _: Mail) -> None:
    add_content(mail, "", POPULAR_HOSTS)


def append_invoice(mail: Mail, _: Mail) -> None:
    add_content(mail, "Invoice 2041, net 30 days. IBAN GB82 WEST 1234 5698 7654 32", [])


def mark_as_list(mail: Mail, _: Mail) -> None:
    subject = next((value for name, value in mail.raw_items() if name.lower() == "subject"), "")
    del mail["Subject"]
    mail["Subject"] = f"[users] {subject}"
    mail["List-Id"] = f"<users.{LIST_HOST}>"
    mail["List-Post"] = f"<mailto:users@{LIST_HOST}>"
    footer = f"{'_' * 47}\nusers mailing list\nTo unsubscribe, write to users-leave@{LIST_HOST}"
    add_content(mail, footer, [LIST_HOST])


def forge_sender(mail: Mail, _: Mail) -> None:
    del mail["From"]
    mail["From"] = random.choice(SENDERS)


def scan_mutations(paths: list[pathlib.Path], source_paths: list[pathlib.Path],
    mutate: Mutation) -> list[str]:
    with tempfile.TemporaryDirectory() as directory:
        for number, path in enumerate(paths):
            mail = email.message_from_bytes(path.read_bytes())
            mutate(mail, email.message_from_bytes(random.choice(source_paths).read_bytes()))
            data = mail.as_bytes(policy=mail.policy.clone(max_line_length=0))
            pathlib.Path(directory, f"{number}.eml").write_bytes(data)
        command = [sys.argv[1], "scan", "--json", *sys.argv[4:], directory]
        lines = subprocess.run(command, capture_output=True, check=False).stdout.splitlines()
    return [json.loads(line)["verdict"] for line in lines]


def main() -> None:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    random.seed(1)
    directories = [path for pattern in sys.argv[2].split(":") for path in glob.glob(pattern)]
    phish = sorted(path for name in directories for path in pathlib.Path(name).rglob("*.eml"))
    ham = sorted(pathlib.Path(sys.argv[3]).rglob("*.eml"))
    experiments: list[tuple[str, list[pathlib.Path], list[pathlib.Path], Mutation]] = [
        ("unmodified phishing", phish, ham, lambda *_: None),
        ("  with the relay headers of ham", phish, ham, swap_relay_headers),
        ("  with ham text and links appended", phish, ham, append_ham_text),
        ("  with ham text in a small box first", phish, ham, prepend_ham_box),
        ("  with links to well-known sites", phish, ham, append_links),
        ("  with an invoice's bank details appended", phish, ham, append_invoice),
        ("  with a list's tag, headers and footer", phish, ham, mark_as_list),
        ("  with a well-known From", phish, ham, forge_sender),
        ("unmodified ham", ham, phish, lambda *_: None),
        ("  with the relay headers of phishing", ham, phish, swap_relay_headers),
    ]
    for title, paths, source_paths, mutate in experiments:
        verdicts = scan_mutations(paths, source_paths, mutate)
        phish_percent = 100 * verdicts.count("phish") / len(paths)
        flagged_percent = 100 - 100 * verdicts.count("clean") / len(paths)
        print(f"{title:42}{phish_percent:7.2f}% phish{flagged_percent:7.2f}% flagged")


if __name__ == "__main__":
    main()
