"""A stand-in for MAST and ExoFOP, with their paths and listing formats, that can be told to misbehave.

It serves the SPOC-named files below a folder and lists them anew at each request, so a sector appears when its files
are put there. The paths are written out here, not imported, so that a slip in the client shows.

    with StandInArchive(folder) as archive:
        archive.misbehave("_dvt.fits", "cut", times=1)
        ...  # --archive archive.url

By itself: python -m tests.stand_in_archive FOLDER [--host HOST] [--port PORT] [--latency SECONDS]
"""

import argparse
import math
import re
import threading
import time
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

TCE_PAGE = "/tess/bulk_downloads/bulk_downloads_tce.html"
TABLES = "/missions/tess/catalogs/tce/"
SCRIPT = (
    r"/missions/tess/download_scripts/sector/tesscurl_(?:sector_([1-9]\d*)|multisector_(s\d{4}-s\d{4}))_(dv|lc)\.sh"
)
PRODUCT = r"/api/v0\.1/Download/file/?\?uri=mast:TESS/product/([\w.-]+)"
BUCKET = r"/stpubdata/tess/public/tid/(s\d{4})/(\d{4})/(\d{4})/(\d{4})/(\d{4})/([\w.-]+)"
DOWNLOAD = "https://mast.stsci.edu/api/v0.1/Download/file/?uri=mast:TESS/product/"
ERROR_PAGE = b"<!DOCTYPE html><html><body><h1>We are down for maintenance</h1></body></html>"
KNOWN_PATHS = {
    "/tess/download_toi.php?sort=toi&output=csv": "toi",
    "/tess/download_ctoi.php?sort=ctoi&output=csv": "ctoi",
    "/hlsps/tess-ebs/hlsp_tess-ebs_tess_lcf-ffi_s0001-s0026_tess_v1.0_cat.csv": "tess-ebs",
}
KNOWN_LISTS = {
    "toi": "TIC ID,TOI,TFOPWG Disposition,Epoch (BJD),Period (days),Duration (hours)\n7,101.01,PC,2458400.5,3.5,2\n",
    "ctoi": "TIC ID,CTOI,User Disposition,Transit Epoch (BJD),Period (days),Duration (hrs)\n8,8.01,PC,2458401,4.5,2\n",
    "tess-ebs": "tess_id,signal_id,bjd0,period,prim_width_pf\n9,1,1402.5,1.5,0.1\n",
}


class StandInArchive:
    """Attributes that a test may change: `known` (text by list), `extra_script_lines`, `unlisted` (parts of names that
    scripts leave out), `in_bucket` (endings of the names that the public bucket has) and `retry_after`.
    """

    def __init__(self, folder, host="127.0.0.1", port=0, latency_seconds=0.0):
        self.folder, self.latency_seconds = Path(folder), latency_seconds
        self.known, self.extra_script_lines, self.unlisted, self.in_bucket = dict(KNOWN_LISTS), [], [], ()
        self.retry_after = "0"
        self.requests = []  # paths
        self.downloads = Counter()  # whole products and tables sent, by name
        self.most_at_once = 0
        self.closing = threading.Event()
        self._at_once, self._faults, self._files, self._lock = 0, [], {}, threading.Lock()
        self._server = _Server((host, port), _Handler)
        self._server.archive = self
        self.url = f"http://{host}:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def misbehave(self, path_part, fault, times=math.inf):
        """Answer paths that hold `path_part` with a status, a URL to redirect to, or one of: stall, trickle, cut,
        cut_unannounced (no Content-Length), drop, error_page, redirect.
        """
        self._faults.append([path_part, fault, times])

    def behave(self):
        self._faults.clear()

    def take_fault(self, path):
        with self._lock:
            for entry in self._faults:
                if entry[0] in path and entry[2] > 0:
                    entry[2] -= 1
                    return entry[1]
        return None

    def wait_for_first_byte(self):
        with self._lock:
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        time.sleep(self.latency_seconds)
        with self._lock:
            self._at_once -= 1

    def find(self, path):
        """The bytes or the file at a path, or None."""
        if path == TCE_PAGE:
            tables = sorted((name for name in self._scan() if name.endswith("_dvr-tcestats.csv")), reverse=True)
            rows = "".join(f'<tr><td><a href="{TABLES}{name}">{name}</a></td></tr>\n' for name in tables)
            return f'<html><a href="{TABLES}TCE_csv_description.txt">Columns</a><table>{rows}</table></html>'.encode()
        if path in KNOWN_PATHS:
            return self.known[KNOWN_PATHS[path]].encode()
        if script := re.fullmatch(SCRIPT, path):
            return self._script(*script.groups())
        if key := re.fullmatch(BUCKET, path):
            sector, *tic_parts, name = key.groups()
            is_in_place = f"-{sector}-{''.join(tic_parts)}-" in name
            return self._file(name) if is_in_place and name.endswith(self.in_bucket) else None
        if named := re.fullmatch(PRODUCT, path) or re.fullmatch(TABLES + r"([\w-]+\.csv)", path):
            return self._file(named[1])
        return None

    def _scan(self):
        self._files = {path.name: path for path in self.folder.rglob("tess*") if path.is_file()}
        return self._files

    def _file(self, name):
        path = self._files.get(name)
        return path if path and path.exists() else self._scan().get(name)

    def _script(self, sector, sectors, kind):
        sector = f"s{int(sector or 0):04d}"
        pattern = (
            rf"-{sector}-\d{{16}}-.*lc\.fits" if kind == "lc" else rf"-{sectors or f'{sector}-{sector}'}-\d{{16}}-"
        )
        names = [name for name in self._scan() if re.search(pattern, name)]
        if not names:
            return None
        names += [name.replace("_dvt.fits", "_dvr.pdf") for name in names if name.endswith("_dvt.fits")]
        listed = [name for name in names if not any(part in name for part in self.unlisted)]
        # MAST's lines are in no order.
        lines = [f"curl -C - -L -o {name} {DOWNLOAD}{name}" for name in sorted(listed, key=lambda name: name[::-1])]
        return "\n".join(["#!/bin/sh", *lines, *self.extra_script_lines, ""]).encode()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_HEAD(self):
        self.do_GET()

    def do_GET(self):
        archive, path = self.server.archive, unquote(self.path)
        archive.requests.append(path)
        archive.wait_for_first_byte()
        fault = None if path.startswith("/moved/") else archive.take_fault(path)
        found = archive.find(path.removeprefix("/moved"))
        if isinstance(fault, int):
            self._send(fault, ERROR_PAGE, {"Retry-After": archive.retry_after} if fault in (429, 503) else {})
        elif fault == "error_page":
            self._send(200, ERROR_PAGE)
        elif fault == "redirect" or str(fault).startswith("http"):
            self._send(302, b"", {"Location": ("/moved" if fault == "redirect" else fault) + self.path})
        elif found is None:
            in_bucket = path.startswith("/stpubdata/")
            self._send(404, b"<Error><Code>NoSuchKey</Code></Error>" if in_bucket else b"Not found")
        elif fault:
            self._send_badly(fault, found if isinstance(found, bytes) else found.read_bytes())
        elif isinstance(found, bytes):
            self._send(200, found)
        else:
            self._send_file(found)

    def _start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _send(self, status, body, headers=None):
        self._start(status, {"Content-Length": len(body)} | (headers or {}))
        if self.command == "GET":
            self.wfile.write(body)

    def _send_file(self, path):
        status = path.stat()
        etag = f'"{status.st_size:x}-{status.st_mtime_ns:x}"'
        if self.headers["If-None-Match"] == etag:
            self._start(304, {"ETag": etag})
            return
        self.server.archive.downloads[path.name] += 1
        self._start(200, {"Content-Length": status.st_size, "ETag": etag})
        if self.command == "GET":
            with path.open("rb") as stream:
                self.connection.sendfile(stream)

    def _send_badly(self, fault, body):
        assert fault in ("stall", "trickle", "cut", "cut_unannounced", "drop"), fault
        closing = self.server.archive.closing
        self.close_connection = True
        if fault == "drop":
            return
        self._start(200, {"Connection": "close"} if fault == "cut_unannounced" else {"Content-Length": len(body)})
        if fault == "trickle":
            for position in range(len(body)):
                if not closing.wait(0.02):
                    self.wfile.write(body[position : position + 1])
            return
        self.wfile.write(body[: len(body) // 2])
        if fault == "stall":
            closing.wait()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--latency", type=float, default=0.0)
    options = parser.parse_args()
    with StandInArchive(options.folder, options.host, options.port, options.latency) as served:
        print(served.url, flush=True)
        served.closing.wait()
