"""What hosted PostgreSQL asks of a client: trusting its certificate, and heeding its refusals."""

import socketserver
import ssl
import struct
import threading

import pytest

from tests.app_tables import App
from tests.support import NO_SAMPLING


@pytest.mark.parametrize(
    "parameters",
    ["sslaccept=strict", "sslaccept=strict&sslmode=verify-ca", "sslrootcert=system"],
)
def test_a_server_that_this_machine_trusts_is_trusted_and_its_name_is_checked(
    space, postgres, pgbouncer, monkeypatch, parameters
):
    app = App(space, postgres, "text ids")
    app.add("a", file=False)
    app.reach_by(pgbouncer.port, parameters)
    assert "certificate verify failed" in space.problems()[0][2]
    # Not through SSL_CERT_FILE, which the driver's own OpenSSL would heed too.
    paths = ssl.get_default_verify_paths()._replace(cafile=str(pgbouncer.certificate))
    monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: paths)
    assert (space.problems(), space.door()["open"]) == ([], 1)
    settings = (space.root / "fenris.toml").read_text().replace("127.0.0.1", "localhost")
    space.settings(settings.replace("?", "?hostaddr=127.0.0.1&"))
    assert "does not match host name" in space.problems()[0][2]


@pytest.mark.parametrize(
    ("answer", "remedy"),
    [
        ("Tenant or user not found", "USER.PROJECT"),
        ("(ENOTFOUND) tenant/user app.abc not found", "USER.PROJECT"),
        ("(ENOIDENTIFIER) no tenant identifier provided", "USER.PROJECT"),
        ("(EADDRNOTALLOWED) address not in tenant allow_list: {127, 0, 0, 1}", "restrictions"),
    ],
)
def test_a_refusal_by_supabases_pooler_gets_a_remedy_and_a_wait(space, postgres, answer, remedy):
    logins = []

    class Pooler(socketserver.BaseRequestHandler):
        def handle(self):
            logins.append(self.request.recv(4096))
            fields = f"SFATAL\0CXX000\0M{answer}\0\0".encode()
            self.request.sendall(b"E" + struct.pack("!I", len(fields) + 4) + fields)

    with socketserver.TCPServer(("127.0.0.1", 0), Pooler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        host = f"127.0.0.1:{server.server_address[1]}"
        url = f"postgres://app.abc:pa55-w0rd@{host}/postgres?sslmode=disable&gssencmode=disable"
        space.settings(f'{NO_SAMPLING}[doors.home]\ndatabase = "{url}"\n')
        said = [space.refused("sync") for _ in range(2)]
        server.shutdown()
    assert all(remedy in text and "To avoid a ban" in text for text in said)
    assert len(logins) == 1
