#!/usr/bin/env python3
"""history_cost.py DIRECTORY [COUNT [MAIL]]: measures the cost of a history of COUNT correspondents.

Each correspondent has its own domain, one address and one name. The history is imported from sent
mail into DIRECTORY, unless an earlier run left it there. The milter receives generated mail, and
then the messages in the directory MAIL, which has one per file. BUILD_DIR has the programs.
"""
import contextlib
import ctypes
import email.utils
import os
import pathlib
import random
import re
import resource
import shutil
import statistics
import subprocess
import sys
import time

RECIPIENTS_PER_MESSAGE = 10
MESSAGE_COUNT = 10000
BATCH_SIZE = 100
ROUND_COUNT = 5
DAY_SECONDS = 86400
SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvz" for vowel in "aeiou"]
SUFFIXES = [""] * 8 + ["-group", "tech"]
BUILD = pathlib.Path(os.environ["BUILD_DIR"])


def create_word(generator, syllable_count):
    return "".join(generator.choices(SYLLABLES, k=syllable_count))


def create_contact(number):
    """Returns the name and the domain of correspondent `number`."""
    generator = random.Random(number)
    name = f"{create_word(generator, 3).title()} {create_word(generator, 3).title()}"
    label = create_word(generator, generator.choice([4, 5, 5])) + generator.choice(SUFFIXES)
    return name, label + ".example"


def format_mailbox(name, domain):
    return f"{name} <{name.split()[0].lower()}@{domain}>"


def format_authentication_result(domain):
    return f"Authentication-Results: mx.example.com; dmarc=pass header.from={domain}\n"


def write_sent_mail(path, correspondent_count):
    with path.open("w") as mbox:
        for first in range(0, correspondent_count, RECIPIENTS_PER_MESSAGE):
            numbers = range(first, first + RECIPIENTS_PER_MESSAGE)
            recipients = ",\n ".join(format_mailbox(*create_contact(n)) for n in numbers)
            date = time.time() - (1 + 150 * first / correspondent_count) * DAY_SECONDS
            mbox.write(
                "From dana@example.com Mon Jan  4 12:00:00 2027\n"
                f"From: Dana Ito <dana@example.com>\nTo: {recipients}\nSubject: Our order\n"
                f"Date: {email.utils.formatdate(date)}\nMessage-ID: <{first}@example.com>\n\n"
                "Here is our order for next month.\n\n"
            )


def write_received_mail(directory, correspondent_count):
    """Writes authenticated mail from distinct senders, of whom a tenth are new."""
    directory.mkdir(exist_ok=True)
    generator = random.Random(-1)
    for index in range(MESSAGE_COUNT):
        number = generator.randrange(correspondent_count * 10 // 9)
        name, domain = create_contact(number)
        (directory / str(index)).write_text(
            f"{format_authentication_result(domain)}"
            f"From: {format_mailbox(name, domain)}\nTo: recipient@example.com\n"
            f"Subject: Your order\nMessage-ID: <{index}@{domain}>\n\n"
            "Thank you for your order, which we will ship on Monday. The delivery note is at\n"
            f"https://www.{domain}/notes/{index} and you can follow the parcel at\n"
            f"https://{create_word(generator, 4)}.example/parcel/{index}\n\n{name}\n"
        )


def copy_as_authenticated(source, directory):
    """Copies the messages that have a From address and no image, whose OCR would add noise."""
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir()
    paths = sorted(path for path in source.rglob("*") if path.is_file())
    for index, path in enumerate(paths[:: len(paths) // MESSAGE_COUNT + 1]):
        text = path.read_text("latin-1")
        sender = re.search(r"^From:.*@([\w.-]+)", text, re.MULTILINE)
        if sender and not re.search(r"^Content-Type: *image/", text, re.MULTILINE | re.IGNORECASE):
            header = format_authentication_result(sender[1])
            (directory / str(index)).write_text(header + text, "latin-1")


def run_program(*arguments):
    """Returns the CPU seconds that the program used."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([BUILD / arguments[0], *arguments[1:]], check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def list_processes(pid):
    children = pathlib.Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [pid, *children]


def get_process_seconds(pid):
    """Returns the CPU time of process `pid`, including that of its threads that have exited."""
    clock = ctypes.c_int()
    ctypes.CDLL(None).clock_getcpuclockid(int(pid), ctypes.byref(clock))
    return time.clock_gettime(clock.value)


def measure_cpu_seconds(pid):
    """Returns the CPU time of service `pid` outside the history's thread, and that of the thread."""
    pids = list_processes(pid)
    background = sum(
        int((thread / "schedstat").read_text().split()[0]) / 1e9
        for process in pids
        for thread in pathlib.Path(f"/proc/{process}/task").iterdir()
        if (thread / "comm").read_text() == "history\n"
    )
    return sum(map(get_process_seconds, pids)) - background, background


def get_private_megabytes(pid):
    lines = pathlib.Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("RssAnon")) / 1024


def wait_until_idle(pid):
    previous = -1
    while (current := sum(measure_cpu_seconds(pid))) > previous + 0.015:
        previous = current
        time.sleep(2)


@contextlib.contextmanager
def run_milter(retention):
    """Yields the process ID of an idle milter whose socket and store are named after `retention`."""
    shutil.copy("imported.db", f"{retention}.db")
    os.sync()
    options = {
        "history_retention": retention,
        "socket": f"unix:{retention}.sock",
        "quarantine_store": f"{retention}.db",
    }
    command = [BUILD / "phishweir-milter", "-c", "settings"]
    command += [f"--option={key}={value}" for key, value in options.items()]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as milter:
        try:
            time.sleep(2)
            wait_until_idle(milter.pid)
            yield milter.pid
        finally:
            milter.terminate()
    os.remove(f"{retention}.db")


def compute_costs(pid, initial_seconds, message_count):
    """Returns the milliseconds of CPU per message (path, thread, sum), and the megabytes."""
    wait_until_idle(pid)
    costs = [
        (end - start) * 1000 / message_count
        for start, end in zip(initial_seconds, measure_cpu_seconds(pid))
    ]
    return *costs, sum(costs), sum(map(get_private_megabytes, list_processes(pid)))


def measure_round(paths):
    """Returns the costs without and with the history.

    The two milters receive the messages in turn, so changes of the machine's speed affect both.
    """
    with run_milter("0") as off, run_milter("730d") as on:
        initial_seconds = {pid: measure_cpu_seconds(pid) for pid in (off, on)}
        for first in range(0, len(paths), BATCH_SIZE):
            batch_paths = paths[first : first + BATCH_SIZE]
            for retention in ("0", "730d"):
                run_program("milter-send", "-q", f"unix:{retention}.sock", *batch_paths)
        return [compute_costs(pid, seconds, len(paths)) for pid, seconds in initial_seconds.items()]


def print_costs(directory):
    paths = sorted(directory.iterdir(), key=lambda path: int(path.name))
    print(f"{directory}: {len(paths)} messages")
    rounds = [measure_round(paths) for _ in range(ROUND_COUNT)]
    labels = [
        "scan path, ms per message",
        "background thread, ms per message",
        "both, ms per message",
        "private memory, MB",
    ]
    for index, label in enumerate(labels):
        without, added = zip(*((off[index], on[index] - off[index]) for off, on in rounds))
        print(
            f"{label}: {statistics.median(without):.3f} without the history, which adds "
            f"{statistics.median(added):.3f} ({min(added):.3f} to {max(added):.3f})"
        )


def main():
    correspondent_count = int(sys.argv[2]) if len(sys.argv) > 2 else 1000000
    mail_directory = pathlib.Path(sys.argv[3]).resolve() if len(sys.argv) > 3 else None
    os.makedirs(sys.argv[1], exist_ok=True)
    os.chdir(sys.argv[1])
    pathlib.Path("settings").write_text(
        "workers = 1\njournal_retention = 0\n"
        "own_domains = example.com\ntrusted_auth_ids = mx.example.com\n"
    )
    store_options = ["-c", "settings", "-o", "quarantine_store=imported.db"]
    if not os.path.exists("imported.db"):
        write_sent_mail(pathlib.Path("sent.mbox"), correspondent_count)
        write_received_mail(pathlib.Path("received"), correspondent_count)
        seconds = run_program("phishweir", "history", "import", *store_options, "--sent=sent.mbox")
        print(f"import: {seconds:.0f} s of CPU, {os.path.getsize('imported.db') >> 20} MB on disk")
    seconds = run_program("phishweir", "scan", *store_options, "received/0")
    print(f"scan of one message: {seconds:.2f} s of CPU")
    print_costs(pathlib.Path("received"))
    if mail_directory:
        copy_as_authenticated(mail_directory, pathlib.Path("real"))
        print_costs(pathlib.Path("real"))


if __name__ == "__main__":
    main()
