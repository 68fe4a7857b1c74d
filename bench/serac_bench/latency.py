"""A loopback proxy that holds each HTTP request back, as the way to an object store does."""

import socket
import socketserver
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_HOST = "127.0.0.1"
_BUFFER_BYTES = 256 << 10


@contextmanager
def delaying_proxy(server_port: int, seconds: float) -> Iterator[int]:
    """Yields the proxy's port. Requests on different connections wait at the same time."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            with socket.create_connection((_HOST, server_port)) as server:
                _relay(self.request, server, seconds)

    class Proxy(socketserver.ThreadingTCPServer):
        daemon_threads = True
        request_queue_size = 256

    with Proxy((_HOST, 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield proxy.server_address[1]
        finally:
            proxy.shutdown()


def _relay(client: socket.socket, server: socket.socket, seconds: float) -> None:
    """Bytes pass unchanged, so signatures hold. A request starts when the last was answered."""
    answered = threading.Event()
    answered.set()

    def delay_new_request() -> None:
        if answered.is_set():
            answered.clear()
            time.sleep(seconds)

    answers = threading.Thread(target=_copy, args=(server, client, answered.set), daemon=True)
    answers.start()
    _copy(client, server, delay_new_request)
    answers.join()


def _copy(source: socket.socket, target: socket.socket, before_send: Callable[[], None]) -> None:
    buffer = memoryview(bytearray(_BUFFER_BYTES))
    # Clients abort the connections whose answers they no longer want.
    with suppress(OSError):
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while size := source.recv_into(buffer):
            before_send()
            target.sendall(buffer[:size])
    with suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)
