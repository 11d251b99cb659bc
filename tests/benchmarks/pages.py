"""The pages in a real browser."""

import random
import tempfile
import time
from statistics import median

from playwright.sync_api import sync_playwright

from tests.benchmarks.measurement import generate_drawings, print_result
from tests.support.browsers import Touchscreen, launch_browser, to_page_coordinates
from tests.support.drawings import DIGITS
from tests.support.server import ROOM_OPTIONS, Server

# From the input event to the end of the frame that shows its reply.
NEXT_UPDATE = """(type) => { window.update = new Promise((done) => {
    addEventListener(type, ({timeStamp}) => addEventListener("htmx:after:swap", () => requestAnimationFrame(() => {
        const painted = new MessageChannel();
        painted.port1.onmessage = () => done(performance.now() - timeStamp);
        painted.port2.postMessage(0);
    }), {once: true}), {once: true, capture: true}) }) }"""
LOAD = """() => { const all = ["navigation", "resource"].flatMap((kind) => performance.getEntriesByType(kind));
    return [all.reduce((sum, entry) => sum + entry.transferSize, 0) / 1000, all[0].domContentLoadedEventEnd] }"""


def measure_latency(page, event, action):
    page.evaluate(NEXT_UPDATE, event)
    # Otherwise every event would come at the same point in a frame.
    time.sleep(random.random() / 60)
    action()
    return page.evaluate("update")


def measure_pointer_latencies(page):
    delays = []
    for drawing in generate_drawings(4):
        points = [
            to_page_coordinates(page, (min(max(x, 20), 980) / 10, min(max(y, 20), 980) / 10))
            for x, y in drawing[0][::2]
        ]
        page.mouse.move(*points[0])
        measure_latency(page, "pointerdown", page.mouse.down)
        last = points[0]
        for point in points:
            if abs(point[0] - last[0]) + abs(point[1] - last[1]) > 8:
                delays.append(measure_latency(page, "pointerrawupdate", lambda point=point: page.mouse.move(*point)))
                last = point
        page.mouse.up()
        measure_latency(page, "keydown", lambda: page.keyboard.press("c"))
    return delays


PAGES = ("/", "/bits", "/learn", "/learn?view=digit", "/data", "/data?view=mistakes", "/train", "/room", "/glossary")
# A slow phone on poor wifi.
CPU_THROTTLING_RATE = 4
WIFI = {"offline": False, "latency": 30, "downloadThroughput": 5e6 / 8, "uploadThroughput": 2e6 / 8}


def measure_first_loads(browser, server):
    """Each with an empty cache."""
    for path in *PAGES, "/play", "/lessons", "/lessons/school/1", "/lessons/school/6", "/lessons/school/8":
        with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
            context.request.get(server.presenter)
            page = context.new_page()
            page.goto(server.url + path)
            page.wait_for_timeout(300)
            print_result(f"First load of {path}", "{:.0f} kB, {:.0f} ms".format(*page.evaluate(LOAD)))


def measure_laptop(browser, server):
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.goto(server.presenter)
    for model in "convnet", "classic":
        for view in "closed", "network", "network&neuron=2.5", "way-in", "why":
            page.goto(f"{server.url}/?model={model}&view={view}&strokes=[]")
            print_result(f"Pointer to screen: {model}, {view}", f"{median(measure_pointer_latencies(page)):.0f} ms")
    page.goto(f"{server.url}/bits?open=teach")
    flips = [measure_latency(page, "keydown", lambda key=key: page.keyboard.press(key)) for key in "1234" * 8]
    print_result("Key to screen: bits", f"{median(flips):.0f} ms")
    retrains = [
        measure_latency(page, "input", lambda seed=seed: page.fill("[name=seed]", seed)) for seed in "123456789"
    ]
    print_result("Edit to screen: bits, retrained", f"{median(retrains):.0f} ms")
    for view in "small", "digit":
        page.goto(f"{server.url}/learn?view={view}")
        lines = [measure_latency(page, "keydown", lambda: page.keyboard.press("ArrowRight")) for _ in range(11)]
        print_result(f"Key to screen: a line of train, {view}", f"{median(lines):.0f} ms")
    page.close()


def measure_phone(browser, server):
    page = browser.new_page(viewport={"width": 360, "height": 740}, has_touch=True, is_mobile=True)
    page.goto(server.join)
    touchscreen = Touchscreen(page)
    touchscreen.session.send("Emulation.setCPUThrottlingRate", {"rate": CPU_THROTTLING_RATE})
    touchscreen.session.send("Network.enable")
    touchscreen.session.send("Network.emulateNetworkConditions", WIFI)
    for path in "/play", "/?strokes=[]":
        page.goto(server.url + path)
        delays = []
        for digit in (1, 2, 3, 6, 0) * 3:
            first, *rest = DIGITS[digit][0]
            touchscreen.touch("Start", first)
            for point in rest:
                touchscreen.touch("Move", point)
            delays.append(measure_latency(page, "pointerup", lambda: touchscreen.touch("End")))
            page.get_by_role("button", name="Clear").tap()
            page.wait_for_timeout(300)
        print_result(f"Pen up to answer on a throttled phone: {path}", f"{median(delays):.0f} ms")
    page.close()


def run(_):
    with (
        tempfile.TemporaryDirectory() as directory,
        Server(directory, *ROOM_OPTIONS) as server,
        sync_playwright() as playwright,
    ):
        browser = launch_browser(playwright)
        for part in measure_phone, measure_laptop, measure_first_loads:
            part(browser, server)
