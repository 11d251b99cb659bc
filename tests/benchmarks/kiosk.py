"""Memory in a kiosk's server and browser over many visits. python -m tests.benchmarks.kiosk --help has the options.

Every visitor draws a new digit, has it read, and is forgotten by the page's own timer, on a fast clock. Some also
choose a language, look inside and teach it. The page is never reloaded. The server's figure is its resident memory,
and the browser's is the private memory of all its processes, after a garbage collection.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from tests.benchmarks.measurement import HttpClient, print_result
from tests.support.browsers import find_browser
from tests.support.server import Server, find_free_port, wait_until

VISIT_COUNT = 5_000
WHOLE_EVERY = 10
ROUND_COUNT = 10
COLUMNS = "Server MB", "Browser MB", "JS heap MB"


@contextmanager
def launch_chromium(program, url):
    """Started without Playwright, whose connection would make the browser keep every reply for inspection."""
    port = find_free_port()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        flags = [
            *("--headless", "--no-first-run", "--no-proxy-server", "--disable-background-networking"),
            *("--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
            *("--js-flags=--expose-gc", "--enable-precise-memory-info"),
            *("--window-size=1280,720", f"--user-data-dir={profile}", f"--remote-debugging-port={port}"),
        ]
        # Chromium refuses to start as root with its sandbox.
        flags += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        process = psutil.Popen([program, *flags, url], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            wait_until(lambda: "Glassnet" in get_tab_title(port))
            yield process, port
        finally:
            process.terminate()
            process.wait(30)


def get_tab_title(port):
    try:
        return next((tab["title"] for tab in json.loads(HttpClient(port)("/json/list")) if tab["type"] == "page"), "")
    except ConnectionError:
        return ""


@contextmanager
def attach_to_page(playwright, port):
    connection = playwright.chromium.connect_over_cdp(f"http://127.0.0.1:{port}")
    try:
        yield connection.contexts[0].pages[0]
    finally:
        connection.close()


def count_nodes_and_listeners(page):
    """Including any that have left the page but cannot be freed."""
    session = page.context.new_cdp_session(page)
    session.send("HeapProfiler.collectGarbage")
    counts = session.send("Memory.getDOMCounters")
    return f"{counts['nodes']:,} and {counts['jsEventListeners']}"


def wait_for_heap_size(visits, port, timeout_seconds):
    deadline = time.monotonic() + timeout_seconds
    while not (words := get_tab_title(port).split())[0].isdecimal() or int(words[0]) < visits:
        assert words[0] != "failed:" and time.monotonic() < deadline, " ".join(words)
        time.sleep(0.1)
    return int(words[1])


def measure_private_memory(process):
    return sum(each.memory_full_info().uss for each in (process, *process.children(recursive=True)))


def print_row(name, sizes, sign=""):
    print(f"{name:<24}" + "".join(f"{size / 1e6:>{sign}12.2f}" for size in sizes), flush=True)


def run(_, visits=VISIT_COUNT, whole_every=WHOLE_EVERY):
    visits_per_round, start_time, samples = max(visits // ROUND_COUNT, 1), time.monotonic(), []
    with (
        tempfile.TemporaryDirectory() as directory,
        Server(directory, "--kiosk") as server,
        sync_playwright() as playwright,
        launch_chromium(find_browser() or playwright.chromium.executable_path, server.url) as (browser, port),
    ):
        files = set(Path(directory).rglob("*"))
        with attach_to_page(playwright, port) as page:
            page.wait_for_selector(".answer:not(.empty)")
            print_result("DOM nodes and listeners at the start", count_nodes_and_listeners(page))
            script = Path(__file__).with_name("kiosk_visits.js").read_text("utf-8")
            page.evaluate(script, {"visits": visits, "eachRound": visits_per_round, "wholeEvery": whole_every})
        print(f"{'After visits':<24}" + "".join(f"{column:>12}" for column in COLUMNS))
        for visit_count in range(visits_per_round, visits + 1, visits_per_round):
            heap = wait_for_heap_size(visit_count, port, timeout_seconds=60 + visits_per_round)
            samples.append(
                (psutil.Process(server.process.pid).memory_info().rss, measure_private_memory(browser), heap)
            )
            print_row(f"{visit_count:,}", samples[-1])
        middle = samples[(len(samples) - 1) // 2]
        print_row(
            "Over the second half", [last - before for last, before in zip(samples[-1], middle, strict=True)], "+"
        )
        with attach_to_page(playwright, port) as page:
            print_result("DOM nodes and listeners at the end", count_nodes_and_listeners(page))
        print_result("New files in the data folder", len(set(Path(directory).rglob("*")) - files))
        print_result(f"Took, with one whole visit in {whole_every}", f"{time.monotonic() - start_time:.0f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visits", type=int, default=VISIT_COUNT)
    parser.add_argument("--whole-every", type=int, default=WHOLE_EVERY, help="1 makes every visitor do every step")
    run(None, **vars(parser.parse_args()))
