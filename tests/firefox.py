"""Headless Firefox, driven through its built-in Marionette server.

Playwright needs its own build of Firefox. Marionette takes WebDriver's commands as JSON, each after
its length, and so needs no driver.
"""

import contextlib
import json
import socket
import subprocess
import time

_PATIENCE = 60  # seconds


def waited_for(answer):
    """The first true answer."""
    deadline = time.monotonic() + _PATIENCE
    while not (found := answer()):
        assert time.monotonic() < deadline, "Firefox did not get there"
        time.sleep(0.05)
    return found


class Session:
    def __init__(self, stream):
        self.stream = stream
        self._read()  # the greeting
        self.send("NewSession", timeouts={"implicit": 1000 * _PATIENCE})

    def _read(self):
        length = b""
        while (digit := self.stream.read(1)) not in b":":
            length += digit
        return json.loads(self.stream.read(int(length)))

    def send(self, command, **parameters):
        packet = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(packet), packet))
        self.stream.flush()
        _, _, error, result = self._read()
        assert error is None, error
        return result.get("value")

    def find(self, selector):
        (element,) = self.send("FindElement", using="css selector", value=selector).values()
        return element

    def click(self, selector):
        self.send("ElementClick", id=self.find(selector))

    def type(self, selector, text):
        self.send("ElementSendKeys", id=self.find(selector), text=text)

    def evaluate(self, expression):
        return self.send("ExecuteScript", script=f"return {expression}", args=[])

    def texts(self, selector):
        return self.evaluate(
            f"[...document.querySelectorAll({selector!r})].map((each) => each.textContent)"
        )


@contextlib.contextmanager
def started_firefox(executable, folder):
    """A session without a network, which downloads into the folder."""
    preferences = {
        "marionette.port": 0,  # any that is free
        "network.dns.disabled": True,
        "browser.download.folderList": 2,
        "browser.download.dir": str(folder),
        "browser.download.alwaysOpenPanel": False,
        "ui.prefersReducedMotion": 1,
    }
    profile = folder / "profile"
    profile.mkdir()
    lines = (
        f"user_pref({json.dumps(name)}, {json.dumps(to)});\n" for name, to in preferences.items()
    )
    (profile / "user.js").write_text("".join(lines))
    command = [executable, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            written = profile / "MarionetteActivePort"
            port = int(waited_for(lambda: written.exists() and written.read_text()))
            with (
                socket.create_connection(("127.0.0.1", port), 2 * _PATIENCE) as connection,
                connection.makefile("rwb") as stream,
            ):
                yield Session(stream)
        finally:
            process.terminate()
