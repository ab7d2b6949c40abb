"""Generates a firm's events from a seed, and writes their messages and settings to a directory."""

import subprocess
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

from composer import Composer
from events import AUTH_ID, LAST_DAY, Action, Event, Mail, encode_mail
from firm import Firm
from frauds import Frauds
from ham import Ham
from poisoning import Poisoning
from traffic import Traffic


@dataclass(frozen=True)
class Result:
    verdict: str
    reasons: str


Results = dict[str, Result]  # By the probe's file name.


class Simulation:
    def __init__(
        self,
        seed: int,
        supplier_count: int,
        probe_count: int,
        is_holdout: bool,
        directory: Path,
        build_directory: Path,
    ) -> None:
        self.directory, self.build_directory = directory, build_directory
        self.firm = Firm(Random(seed), supplier_count)
        traffic = Traffic(Composer(self.firm, is_holdout))
        traffic.generate_mails()
        self.events: list[Event] = [*traffic.mails]
        for generator in Frauds, Poisoning, Ham:
            probes = generator(traffic, probe_count)
            probes.generate_events()
            self.events += probes.events
        self.probes = [event for event in self.events if isinstance(event, Mail) and event.kind]
        # The probes of a day are interleaved, so that no kind always follows another.
        self.events.sort(
            key=lambda event: (
                event.day,
                event.file_name if isinstance(event, Mail) and event.kind else "",
            )
        )
        # `phishweir scan` uses the real clock, so the last day is the Monday before today.
        yesterday = datetime.now(UTC).replace(hour=9, minute=0, second=0) - timedelta(days=1)
        self.start_time = yesterday - timedelta(days=yesterday.weekday() + LAST_DAY)

    def get_path(self, mail: Mail) -> Path:
        return (
            self.directory / "mail" / (mail.kind.name if mail.kind else "traffic") / mail.file_name
        )

    def write_mails(self) -> None:
        for event in self.events:
            if isinstance(event, Mail):
                path = self.get_path(event)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(encode_mail(event, self.start_time))

    def write_settings(self, run_name: str, has_history: bool, *lines: str) -> Path:
        """Creates a directory for one run, and returns the path of its settings file."""
        directory = self.directory / (run_name if has_history else f"{run_name}-without-history")
        (directory / "feedback").mkdir(parents=True)
        path = directory / "phishweir.conf"
        path.write_text(
            "\n".join(
                [
                    f"quarantine_store = {directory}/store.db",
                    f"feedback_directory = {directory}/feedback",
                    f"own_domains = {', '.join(self.firm.domains)}",
                    f"known_domains = {', '.join(partner.domain for partner in self.firm.listed_partners)}",
                    f"trusted_auth_ids = {AUTH_ID}",
                    "" if has_history else "history_retention = 0",
                    *lines,
                    "",
                ]
            )
        )
        return path

    def run_phishweir(
        self,
        settings: Path,
        command: str,
        *arguments: str | Path,
        environment: dict[str, str] | None = None,
    ) -> str:
        process = subprocess.run(
            [self.build_directory / "phishweir", *command.split(), "-c", settings, *arguments],
            env=environment,
            capture_output=True,
            text=True,
            check=False,
        )
        # The status of scan is 1 if a message is phish.
        if process.returncode not in ((0, 1) if command == "scan" else (0,)):
            raise RuntimeError(
                f"phishweir {command} exited with status {process.returncode}: {process.stderr}"
            )
        return process.stdout

    def run_actions(
        self, settings: Path, actions: list[Action], environment: dict[str, str] | None = None
    ) -> None:
        """Runs the "accept" and "confirm" actions, which need no quarantine."""
        paths = [self.get_path(action.mail) for action in actions if action.command == "confirm"]
        if paths:
            self.run_phishweir(settings, "learn", "--phish", *paths, environment=environment)
        for action in actions:
            if action.command == "accept":
                self.run_phishweir(
                    settings, "history accept", action.mail.sender.address, environment=environment
                )

    def split_events(self, day: int) -> tuple[list[Mail], list[Action]]:
        events = [event for event in self.events if event.day == day]
        return (
            [event for event in events if isinstance(event, Mail)],
            [event for event in events if isinstance(event, Action)],
        )
