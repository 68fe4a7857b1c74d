import http.client
import http.server
import threading
from types import SimpleNamespace

from serac_bench import latency

BODY = bytes(range(256)) * 8192


class Echo(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_PUT(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def test_each_request_on_a_connection_waits_once(monkeypatch):
    waits = []
    monkeypatch.setattr(latency, "time", SimpleNamespace(sleep=waits.append))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Echo) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with latency.delaying_proxy(server.server_port, 0.02) as port:
            connection = http.client.HTTPConnection("127.0.0.1", port)
            for _ in range(3):
                connection.request("PUT", "/", BODY)
                assert connection.getresponse().read() == BODY
            connection.close()
        server.shutdown()
    assert waits == [0.02] * 3
