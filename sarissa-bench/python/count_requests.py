"""Lists the requests that some calls make, through a proxy before the S3 server at a loopback port."""

import contextlib
import json
import re
import select
import socket
import socketserver
import sys
import threading
import time
from collections.abc import Callable

import pyarrow.compute as pc
from tables import SarissaSide

REQUEST_LINE = re.compile(rb"((?:GET|HEAD|PUT|POST|DELETE) /\S*) HTTP/1\.1\r\n")


class Proxy(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", 0), Forwarder)
        self.port = port
        self.requests: list[str] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def during(self, call: Callable[[], object]) -> list[str]:
        """It waits for the requests that the call leaves to the background."""
        time.sleep(0.3)
        self.requests.clear()
        call()
        time.sleep(0.3)
        return list(self.requests)


class Forwarder(socketserver.BaseRequestHandler):
    server: Proxy

    def handle(self) -> None:
        with socket.create_connection(("127.0.0.1", self.server.port)) as upstream, contextlib.suppress(OSError):
            while True:
                source = select.select([self.request, upstream], [], [])[0][0]
                if not (data := source.recv(1 << 16)):
                    return
                if source is self.request:
                    self.server.requests += [line.decode() for line in REQUEST_LINE.findall(data)]
                (upstream if source is self.request else self.request).sendall(data)


def main() -> None:
    proxy = Proxy(int(sys.argv[1]))
    connection = SarissaSide("s3://tables/requests", proxy.server_address[1]).connection
    table = connection.create_table("docs", {"text": [f"row {number**5:x}" for number in range(200_000)]})

    def backfill() -> int:
        result = table.backfill("chars", lambda rows: pc.utf8_length(rows["text"]), inputs=["text"], progress=False)
        return result.computed_rows

    backfill()
    table.take([0], columns=["text"])
    take = proxy.during(lambda: table.take([100_000], columns=["text"]))
    for _ in range(3):
        table.append({"text": ["one more"]})
        computed: list[int] = []
        requests = proxy.during(lambda computed=computed: computed.append(backfill()))
        if computed != [1]:
            raise AssertionError(f"The backfill computed {computed} rows.")
    print(json.dumps({"take": take, "backfill": requests}))


if __name__ == "__main__":
    main()
