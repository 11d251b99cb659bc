"""A lecture hall on loopback: 200 phones predicting, polling and sending, with the wall open and the convnet training.

Shorter runs add one phone that floods, in each of three ways, or ten phones that stall in the middle of a request.
"""

import asyncio
import json
import random
import re
import secrets
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import numpy as np
import psutil

from tests.benchmarks.async_client import CONNECTIONS_PER_BROWSER, DISCONNECT_ERRORS, AsyncClient
from tests.benchmarks.measurement import MULTIPART, build_draw_form, build_file_part, generate_drawings, print_result
from tests.support.drawings import DIGITS, encode_image, render_photo
from tests.support.server import ROOM_OPTIONS, Server
from webapp.room.database import Database
from webapp.web.sockets import raise_open_file_limit

PHONE_COUNT = 200
PREDICT_SECONDS, POLL_SECONDS, SEND_SECONDS = 4, 2, 15
ARRIVAL_SECONDS = 10
FAULT_SECONDS = 60
STALLED_PHONE_COUNT = 10
FAULTS = ("a flood of drawings", "a flood of Why", "a flood of photos", "ten stalled phones")


class LoadTest:
    def __init__(self, server, fault):
        self.server, self.fault = server, fault
        self.statuses, self.delays, self.arrivals, self.memory = Counter(), defaultdict(list), [], []
        self.versions, self.tiles, self.acknowledged = {}, set(), set()
        self.process = psutil.Process(server.process.pid)
        drawings = generate_drawings(200, 80)
        self.strokes = [urlencode({"strokes": json.dumps(each, separators=(",", ":"))}) for each in drawings]
        self.attribution_forms = [build_draw_form(each, view="why") for each in drawings]
        self.photo = build_file_part("image", encode_image(render_photo(DIGITS[3], rules=9, size=(4000, 3000)), "JPEG"))

    async def time_request(self, kind, due, request):
        """From when the request was due, so that a stall counts against all that it delays."""
        response = await request
        self.statuses[kind, response.status] += 1
        self.delays[kind].append(time.perf_counter() - due)
        return response

    async def repeat_action(self, interval, action, visitor):
        due = time.perf_counter() + random.random() * interval
        while due < self.end:
            await asyncio.sleep(due - time.perf_counter())
            await action(due, visitor)
            due += interval * random.uniform(0.8, 1.2)

    def record_version(self, visitor, response):
        if response.status == 200:
            self.versions[visitor] = re.search(r'name="seen" value="([^"]*)"', response.text)[1]

    async def open_link(self, link):
        visitor = AsyncClient(self.server.port)
        await visitor.send_request(urlsplit(link).path, htmx=False)
        return visitor

    async def join_room(self):
        """The QR code's link, the page, and then its files on six connections at once."""
        await asyncio.sleep(random.random() * ARRIVAL_SECONDS)
        start_time, phone = time.perf_counter(), await self.open_link(self.server.join)
        page = await phone.send_request("/play", htmx=False)
        self.record_version(phone, page)
        self.round = re.search(r'data-round="(\d+)"', page.text)[1]
        await asyncio.gather(
            *(phone.send_request(path, htmx=False) for path in re.findall(r'"(/static/[^"]+)"', page.text))
        )
        self.arrivals.append(time.perf_counter() - start_time)
        return phone

    async def request_prediction(self, due, phone):
        await self.time_request(
            "prediction", due, phone.send_request("/play/predict", random.choice(self.strokes).encode())
        )

    async def poll_activity(self, due, phone):
        self.record_version(
            phone, await self.time_request("poll", due, phone.send_request(f"/play/poll?seen={self.versions[phone]}"))
        )

    async def time_submission(self, due, phone):
        await self.time_request("send", due, self.send_drawing(phone))

    async def send_drawing(self, phone):
        key = secrets.token_hex(8)
        response = await phone.send_request(
            "/play/send", f"key={key}&round={self.round}&{random.choice(self.strokes)}".encode()
        )
        if response.status == 200:
            self.acknowledged.add(key)
        return response

    async def poll_projector(self, due, projector):
        response = await self.time_request(
            "wall", due, projector.send_request(f"/room/live?seen={self.versions.get(projector, '')}")
        )
        self.record_version(projector, response)
        new, now = set(re.findall(r"/room/drawings/\d+/image", response.text)) - self.tiles, time.perf_counter()
        self.tiles |= new
        await asyncio.gather(
            *(self.time_request("tile", now, projector.send_request(tile, htmx=False)) for tile in new)
        )
        self.memory.append(self.process.memory_info().rss / 1e6)

    async def flood_server(self, phone):
        """Asks again as soon as it is answered, whatever the answer."""
        send_request = {
            "a flood of drawings": lambda: self.send_drawing(phone),
            "a flood of Why": lambda: phone.send_request("/prediction", random.choice(self.attribution_forms)),
            "a flood of photos": lambda: phone.send_request("/picture", self.photo, MULTIPART),
        }[self.fault]
        while True:
            try:
                self.statuses["flood", (await send_request()).status] += 1
            except DISCONNECT_ERRORS:
                self.statuses["flood", "hung up"] += 1

    async def stall_request(self, phone):
        """Stops in a request's head or its body, and does so again whenever the server hangs up."""
        request = phone.encode("/play/predict", self.strokes[0].encode())
        while True:
            reader, writer = await phone.connect()
            with closing(writer):
                writer.write(request[: random.choice([50, len(request) - 50])])
                await reader.read()

    async def create_fault_tasks(self):
        if self.fault == "ten stalled phones":
            return [self.stall_request(await self.open_link(self.server.join)) for _ in range(STALLED_PHONE_COUNT)]
        flooder = await self.open_link(self.server.join)
        return [self.flood_server(flooder) for _ in range(CONNECTIONS_PER_BROWSER)]

    async def is_training(self, presenter):
        return "Learning from" in (await presenter.send_request("/train/run")).text

    def report_delays(self):
        everything = np.concatenate([*self.delays.values()])
        for kind, delays in *sorted(self.delays.items()), ("any of these", everything), ("first load", self.arrivals):
            figures = 1000 * np.percentile(delays, [50, 95, 99, 100])
            summary = "median {:.0f}, 95% {:.0f}, 99% {:.0f}, slowest {:.0f} ms".format(*figures)
            print_result(f"  {len(delays):,} x {kind}", summary)

    async def run(self, seconds):
        presenter = await self.open_link(self.server.presenter)
        await presenter.send_request("/train/start", b"preset=convnet&examples=6000&passes=1000&pace=full")
        while not await self.is_training(presenter):
            await asyncio.sleep(0.5)
        phones = await asyncio.gather(*(self.join_room() for _ in range(PHONE_COUNT)))
        fault_tasks = [asyncio.create_task(each) for each in await self.create_fault_tasks()] if self.fault else []
        schedule = (
            (PREDICT_SECONDS, self.request_prediction),
            (POLL_SECONDS, self.poll_activity),
            (SEND_SECONDS, self.time_submission),
        )
        self.end = time.perf_counter() + seconds
        self.process.cpu_percent()
        await asyncio.gather(
            self.repeat_action(1, self.poll_projector, presenter),
            *(self.repeat_action(interval, action, phone) for phone in phones for interval, action in schedule),
        )
        self.cpu_percent = self.process.cpu_percent()
        assert all(task.cancel() for task in fault_tasks), "A fault task ended early."
        assert await self.is_training(presenter), "The training stopped."


def measure_load(seconds, fault=None):
    with tempfile.TemporaryDirectory() as directory, Server(directory, *ROOM_OPTIONS) as server:
        load_test = LoadTest(server, fault)
        asyncio.run(asyncio.wait_for(load_test.run(seconds), seconds + 180))
        server.process.kill()
        server.process.wait()
        with closing(Database(Path(directory))) as database:
            stored_keys = {key for (key,) in database.fetch_rows("SELECT send_key FROM drawings")}
    print(f"{PHONE_COUNT} phones for {seconds:.0f} s" + (f", with {fault}" if fault else ""))
    load_test.report_delays()
    error_counts = {
        key: count for key, count in load_test.statuses.items() if key[0] == "flood" or key[1] not in (200, 204)
    }
    print_result("  Refusals, and the flood's answers", error_counts)
    print_result(
        "  Drawings acknowledged, and lost by a kill -9",
        (len(load_test.acknowledged), len(load_test.acknowledged - stored_keys)),
    )
    print_result("  The server's use of one core", f"{load_test.cpu_percent:.0f}%")
    print_result(
        "  MB in each tenth", [round(part.mean()) for part in np.array_split(load_test.memory, 10) if part.size]
    )
    assert load_test.acknowledged and load_test.acknowledged <= stored_keys


def run(options):
    raise_open_file_limit(PHONE_COUNT * CONNECTIONS_PER_BROWSER)
    measure_load(options.minutes * 60)
    for fault in FAULTS:
        measure_load(min(options.minutes * 60, FAULT_SECONDS), fault)
