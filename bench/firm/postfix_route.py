"""Runs a simulation through the private Postfix that postfix.sh starts.

The milter is restarted on each simulated day with a clock that libfaketime offsets. A running
milter's clock cannot be changed, because its sandboxed workers cannot open libfaketime's file.
"""

import json
import os
import re
import smtplib
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from events import LAST_DAY, Action, Mail
from simulation import Result, Results, Simulation

TRUSTED_CLIENT, OUTSIDE_CLIENT = "127.0.0.2", "192.0.2.1"
TIMEOUT_SECONDS = 120


def get_environment(simulation: Simulation, day: int) -> dict[str, str]:
    offset = (simulation.start_time + timedelta(days=day)).timestamp() - time.time()
    return os.environ | {
        "LD_PRELOAD": "/usr/$LIB/faketime/libfaketimeMT.so.1",
        "FAKETIME": f"{offset:+.0f}",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "NO_FAKE_STAT": "1",
    }


@contextmanager
def run_milter(simulation: Simulation, settings: Path, day: int) -> Iterator[Path]:
    """Yields the path of the day's log."""
    log_path = settings.with_name(f"day-{day}.log")
    with (
        log_path.open("w") as log,
        subprocess.Popen(
            [simulation.build_directory / "phishweir-milter", "-c", settings],
            stderr=log,
            env=get_environment(simulation, day),
        ) as milter,
    ):
        try:
            deadline = time.monotonic() + TIMEOUT_SECONDS
            while "event=ready" not in log_path.read_text():
                if milter.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"the milter did not start: {log_path.read_text()}")
                time.sleep(0.02)
            yield log_path
        finally:
            milter.terminate()
    if milter.returncode != 0:
        raise RuntimeError(f"the milter exited with status {milter.returncode}; see {log_path}")


def send_mail(simulation: Simulation, mail: Mail) -> str:
    """Returns the queue ID."""
    client = TRUSTED_CLIENT if mail.is_outbound else OUTSIDE_CLIENT
    with smtplib.SMTP(
        "127.0.0.1", 25, f"mail.{mail.sender.domain}", TIMEOUT_SECONDS, (client, 0)
    ) as smtp:
        smtp.ehlo()
        smtp.mail(f"<{mail.envelope_sender}>")
        smtp.rcpt(mail.recipient.address)
        status, reply = smtp.data(simulation.get_path(mail).read_bytes().replace(b"\n", b"\r\n"))
    if status != 250:
        raise RuntimeError(f"Postfix replied {status} {reply!r} to {simulation.get_path(mail)}")
    return reply.split()[-1].decode()


def read_results(log_path: Path) -> Results:
    """Returns the results by queue ID."""
    rows = (dict(re.findall(r"(\w+)=(\S*)", line)) for line in log_path.read_text().splitlines())
    return {
        row["queue_id"]: Result(row["verdict"], row.get("reasons", ""))
        for row in rows
        if row.get("event") == "message"
    }


def release_mails(simulation: Simulation, settings: Path, actions: list[Action]) -> None:
    """Releases each message that was quarantined. A clean one needs no release."""
    for action in actions:
        environment = get_environment(simulation, action.day)
        listing = simulation.run_phishweir(
            settings,
            "quarantine list",
            "--json",
            "--sender",
            action.mail.sender.address,
            environment=environment,
        )
        for line in listing.splitlines():
            simulation.run_phishweir(
                settings, "quarantine release", str(json.loads(line)["id"]), environment=environment
            )


def run_postfix_route(simulation: Simulation, has_history: bool) -> Results:
    settings = simulation.write_settings(
        "postfix",
        has_history,
        f"socket = {os.environ['MILTER_SOCKET']}",
        "socket_mode = 0666",
        "workers = 1",
        f"scan_timeout = {TIMEOUT_SECONDS}s",
        f"trusted_networks = {TRUSTED_CLIENT}",
        "release_server = 127.0.0.1:25",
        f"[{simulation.firm.vendor_desk.address}]",
        "on_suspect = quarantine",
        "on_phish = quarantine",
    )
    results: Results = {}
    for day in range(LAST_DAY + 1):
        mails, actions = simulation.split_events(day)
        if not has_history:
            mails, actions = [mail for mail in mails if mail.kind], []
        if not mails and not actions:
            continue
        with run_milter(simulation, settings, day) as log_path:
            simulation.run_actions(settings, actions, get_environment(simulation, day))
            release_mails(
                simulation, settings, [action for action in actions if action.command == "release"]
            )
            queue_ids = [send_mail(simulation, mail) for mail in mails]
        logged = read_results(log_path)
        results |= {
            mail.file_name: logged[queue_id]
            for mail, queue_id in zip(mails, queue_ids)
            if mail.kind
        }
    return results
