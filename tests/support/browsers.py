"""Launch an installed Chromium, Chrome or Edge (or else download Playwright's), and drive its pages."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.server import wait_until

BROWSER_EXECUTABLES = [
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge"),
    *(f"/Applications/{name}.app/Contents/MacOS/{name}" for name in ("Google Chrome", "Chromium", "Microsoft Edge")),
    *(
        str(Path(os.environ[root], executable))
        for root in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
        if root in os.environ
        for executable in ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")
    ),
]
# Resolves to loopback but, like http on a LAN, is not a secure context.
LAN_NAME = "laptop.test"
DISABLED_FEATURES = [
    # The address bar's own web pages, which cost a second of CPU time for each browser context.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "WebUIReloadButton", "InitialWebUI"),
    "PreloadTopChromeWebUI",
    # Chromium reads only the last --disable-features, so those that Playwright relies on are repeated.
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "HttpsUpgrades", "PaintHolding"),
    *("HttpsFirstBalancedModeAutoEnable", "ThirdPartyStoragePartitioning", "MediaRouter", "OptimizationHints"),
    *("NetworkTimeServiceQuerying", "PreconnectToSearch", "AimEnabled", "LensOverlay"),
]


def find_browser():
    return os.environ.get("GLASSNET_BROWSER") or next(filter(None, map(shutil.which, BROWSER_EXECUTABLES)), None)


def launch_browser(playwright):
    if not find_browser() and not Path(playwright.chromium.executable_path).exists():
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
    rules = f"--host-resolver-rules=MAP {LAN_NAME} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    arguments = [rules, "--no-proxy-server", f"--disable-features={','.join(DISABLED_FEATURES)}"]
    return playwright.chromium.launch(executable_path=find_browser(), args=arguments)


def click_button(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def disable_player_sync(page):
    """Stop lesson steps from following the player. Their own navigation would abort the test's next `page.goto`."""
    page.add_init_script(
        """addEventListener("htmx:config:request", (event) => {
            if (event.target.id === "bar-poll") event.preventDefault();
        })"""
    )


class RequestGate:
    """Holds back the requests of `page` that match `pattern` until they are released."""

    def __init__(self, page, pattern):
        self.page = page
        self.routes = []
        page.route(pattern, lambda route: self.routes.append(route))

    def release_next(self):
        # Playwright runs route handlers only during a call, hence the evaluate.
        wait_until(lambda: self.page.evaluate("null") or self.routes)
        self.routes.pop(0).continue_()


def _convert_points(page, points):
    box = page.locator("canvas").first.bounding_box()
    return [(box["x"] + x * box["width"] / 100, box["y"] + y * box["height"] / 100) for x, y in points]


def to_page_coordinates(page, point):
    """Convert `point`, whose coordinates run from 0 to 100 across the canvas, to CSS pixels."""
    return _convert_points(page, [point])[0]


def draw_strokes(page, strokes):
    """Draw `strokes`, with coordinates from 0 to 100, using the mouse."""
    for stroke in strokes:
        first_position, *positions = _convert_points(page, stroke)
        page.mouse.move(*first_position)
        page.mouse.down()
        for position in positions:
            page.mouse.move(*position)
        page.mouse.up()


class Touchscreen:
    """Native touch input, which scrolls the page unless the canvas prevents it."""

    def __init__(self, page):
        self.page = page
        self.session = page.context.new_cdp_session(page)

    def touch(self, phase, *points):
        """Dispatch the "Start", "Move" or "End" `phase`, with one of `points` for each finger that is down."""
        self._dispatch_touch(phase, _convert_points(self.page, points))

    def draw(self, strokes):
        for stroke in strokes:
            for index, position in enumerate(_convert_points(self.page, stroke)):
                self._dispatch_touch("Move" if index else "Start", [position])
            self._dispatch_touch("End", [])

    def _dispatch_touch(self, phase, positions):
        touch_points = [{"x": x, "y": y, "id": index} for index, (x, y) in enumerate(positions)]
        self.session.send("Input.dispatchTouchEvent", {"type": f"touch{phase}", "touchPoints": touch_points})
