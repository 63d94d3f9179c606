"""Drives the system's Firefox through Marionette, its own protocol of JSON over a loopback socket."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager

from tests.servers import free_ports

# It may reach nothing: names do not resolve, and all else goes to a proxy on a closed port.
OFFLINE = {
    **{"network.dns.disabled": True, "network.trr.mode": 5, "network.proxy.type": 1},
    **{"network.proxy.http": "127.0.0.1", "network.proxy.http_port": 9},
    **{"network.proxy.ssl": "127.0.0.1", "network.proxy.ssl_port": 9},
    **{"network.proxy.failover_direct": False, "network.proxy.allow_bypass": False},
    **{"network.captive-portal-service.enabled": False, "network.connectivity-service.enabled": False},
}


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


class Firefox:
    def __init__(self, stream, downloads):
        self.stream, self.downloads = stream, downloads
        self.receive()
        self.call("NewSession")

    def receive(self):
        return json.loads(self.stream.read(int(b"".join(iter(lambda: self.stream.read(1) or b":", b":")))))

    def call(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert error is None, error
        return result

    def element(self, selector):
        [reference] = self.call("FindElement", using="css selector", value=selector)["value"].values()
        return reference

    def click(self, selector):
        self.call("ElementClick", id=self.element(selector))

    def type(self, selector, text):
        self.call("ElementSendKeys", id=self.element(selector), text=text)

    def text(self, selector):
        return self.call("GetElementText", id=self.element(selector))["value"]

    def save(self):
        """Press Save, and return the file once it is whole."""
        for earlier in self.downloads.iterdir():
            earlier.unlink()
        self.click("#save-verdicts")
        return wait_for(lambda: next((path for path in self.downloads.glob("*.csv") if path.stat().st_size), None))


@contextmanager
def firefox(executable, folder):
    [port], profile, downloads = free_ports(1), folder / "profile", folder / "downloads"
    profile.mkdir()
    downloads.mkdir()
    settings = {"marionette.port": port, "browser.download.folderList": 2, "browser.download.dir": str(downloads)}
    settings |= OFFLINE | {"browser.download.alwaysOpenPanel": False}
    (profile / "user.js").write_text("".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in settings.items()))
    command = ["env", f"HOME={folder}", executable, "--headless", "--marionette", "--no-remote", "--profile", profile]

    def connect():
        try:
            return socket.create_connection(("127.0.0.1", port), timeout=60)
        except ConnectionRefusedError:
            return None

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            with wait_for(connect) as connection, connection.makefile("rwb") as stream:
                yield Firefox(stream, downloads)
        finally:
            process.terminate()
