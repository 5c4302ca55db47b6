"""Chromium, driven as a person would drive it: by the words on the screen."""
import contextlib
import os
import shutil
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from tests.support.programs import wait_until

AXE = Path(__file__).parent / "node_modules/axe-core/axe.min.js"
DESKTOP, PHONE = 1280, 320
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --no-proxy-server --disable-sync
    --disable-background-networking --disable-component-update --disable-dev-shm-usage
    --hide-scrollbars --lang=en-US""".split()

# An open dialog is all that can be reached.
FIND = """
const [selector, name] = arguments;
const root = document.querySelector("dialog[open]") ?? document.body;
const nameOf = (e) => (e.ariaLabel ?? (e.labels?.[0] ?? e).textContent).trim();
return [...root.querySelectorAll(selector)].find(
  (e) => nameOf(e).startsWith(name) && e.checkVisibility() && !e.closest("[inert]"));
"""


@contextlib.contextmanager
def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.ignore_local_proxy_environment_variables()
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        driver.set_script_timeout(120)
        yield driver


class Page:
    """Files that are dropped or downloaded go through `folder`."""

    def __init__(self, driver, folder):
        self.driver, self.folder = driver, Path(folder)
        self.run = driver.execute_script
        downloads = {"behavior": "allow", "downloadPath": str(folder)}
        driver.execute_cdp_cmd("Browser.setDownloadBehavior", downloads)
        self.resize(DESKTOP)

    def resize(self, width, height=900, scale=1):
        metrics = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def sign_in(self, api):
        self.driver.get("about:blank")
        self.driver.get(f"{api.url}/#key={api.key}")
        self.find("button", "Sign out")
        self.settle()
        return self

    def settle(self):
        wait_until(lambda: not self.run("return document.querySelector('[aria-busy]')"))

    def go(self, address):
        self.driver.execute_async_script(
            "addEventListener('hashchange', () => arguments[1](), {once: true});"
            "location.hash == arguments[0] ? arguments[1]() : location.hash = arguments[0]",
            address,
        )
        self.settle()

    def until(self, condition, what):
        try:
            return wait_until(condition)
        except AssertionError:
            raise AssertionError(f"never saw {what!r} in:\n{self.text()}") from None

    def find(self, selector, name):
        return self.until(lambda: self.run(FIND, selector, name), name)

    def text(self, selector="body"):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.innerText)"
        return "\n".join(self.run(script, selector))

    def see(self, text):
        self.until(lambda: text in self.text(), text)

    def rows(self, label):
        table = self.find(".table", label)
        cells = "[...row.cells].map((cell) => cell.innerText.trim())"
        return self.run(
            f"return [...arguments[0].querySelectorAll('tbody tr')].map((row) => {cells})", table
        )

    def press(self, name):
        self.find("button", name).click()
        self.settle()

    def follow(self, name):
        self.find("a, summary", name).click()
        self.settle()

    def tick(self, name):
        self.find("input[type=checkbox]", name).click()

    def type(self, name, text):
        box = self.find("input:not([type=checkbox])", name)
        box.clear()
        box.send_keys(str(text))

    def choose(self, name, option):
        """By keyboard, since chromedriver's click on an option sends no input event."""
        menu = self.find("select", name)
        menu.send_keys(option)
        assert Select(menu).first_selected_option.text.startswith(option)
        self.settle()

    def give_file(self, name, content, zone=""):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        self.find("input[type=file]", zone).send_keys(str(path))
        self.settle()

    def downloaded(self, name):
        path = self.folder / name
        self.until(lambda: path.exists() and path.stat().st_size, name)
        return path.read_bytes()

    def keys(self, *keys):
        webdriver.ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    def focused(self):
        return self.driver.switch_to.active_element

    def count(self, selector):
        return len(self.driver.find_elements(By.CSS_SELECTOR, selector))

    def check(self, name):
        """Holds the view to axe-core, and to a phone's width. PICTURES=FOLDER keeps what it saw."""
        if not self.run("return 'axe' in window"):
            self.run(AXE.read_text())
        violations = self.driver.execute_async_script(
            "axe.run({preload: false, resultTypes: ['violations']}).then((found) => arguments[0]("
            "found.violations.map((rule) => [rule.id, rule.nodes[0].html])))"
        )
        overflow = "return document.documentElement.scrollWidth - innerWidth"
        spills = {}
        for width in (PHONE, DESKTOP):
            self.resize(width)
            spills[width] = self.run(overflow)
            if folder := os.environ.get("PICTURES"):
                self.picture(Path(folder) / f"{name}-{width}.png", width)
        assert violations == []
        assert spills == {PHONE: 0, DESKTOP: 0}

    def picture(self, path, width, scale=1):
        height = "return (document.querySelector('dialog') ?? document.body).scrollHeight"
        self.resize(width, max(700, self.run(height) + 80 * self.count("dialog")), scale)
        self.driver.save_screenshot(str(path))
        self.resize(width)

    def complaints(self):
        """Uncaught errors, and anything that the content security policy blocked."""
        lines = self.driver.get_log("browser")
        return [line["message"] for line in lines if line["source"] != "network"]
