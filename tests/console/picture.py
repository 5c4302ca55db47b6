"""Takes the README's picture: python3 -m tests.console.picture FILE.png"""
import sys
import tempfile

from tests.console.browser import DESKTOP, Page, chromium
from tests.support.programs import Daemon

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Daemon(folder) as daemon, chromium() as driver:
        page = Page(driver, folder).sign_in(daemon.api)
        page.press("Fill in an example")
        answers = {
            "Age": 68,
            "Body mass": 24,
            "Cigarettes": 30,
            "Years smoked": 40,
            "Years since": 6,
        }
        for name, value in {**answers, "Relatives": 1, "Patient reference": "MRN-0042"}.items():
            page.type(name, value)
        page.press("Score")
        page.picture(sys.argv[1], DESKTOP, scale=1.5)
