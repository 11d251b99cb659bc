"""Firefox and WebKit, through Selenium. Run these tests with .ci/platforms, which installs them."""

import shutil

import pytest
from selenium import webdriver


def find_program(name):
    """Given no path, Selenium would try to download one."""
    path = shutil.which(name)
    assert path, f"{name} is not installed."
    return path


def start_firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = find_program("firefox-esr")
    options.add_argument("-headless")
    # It can then reach none of its maker's services.
    options.set_preference("network.dns.disabled", True)
    return webdriver.Firefox(options, webdriver.FirefoxService(find_program("geckodriver")))


def start_webkit():
    return webdriver.WebKitGTK(
        webdriver.WebKitGTKOptions(), webdriver.WebKitGTKService(find_program("WebKitWebDriver"))
    )


@pytest.fixture(scope="module", params=[start_firefox, start_webkit])
def browser(request):
    with request.param() as browser:
        browser.set_page_load_timeout(120)
        yield browser
