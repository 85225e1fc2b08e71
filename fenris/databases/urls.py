"""Converting a database URL, as another app has it, into one that Fenris's driver accepts."""

import os
import re
import ssl
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import certifi
import sqlalchemy as sa

from fenris.core.problems import FenrisError
from fenris.core.secrets import may_be_secret

# libpq refuses these. They tune another program's client, and say nothing of the server.
OTHER_CLIENTS = (
    *("pgbouncer", "connection_limit", "pool_timeout", "socket_timeout"),  # Prisma
    *("statement_cache_size", "max_connection_lifetime", "max_idle_connection_lifetime"),
    "supa",  # Supabase on Vercel
    "uselibpqcompat",  # node-postgres
)
# Other clients' ways to ask for TLS, and libpq's `sslmode` for each.
TLS_MODES = {
    ("ssl", "true"): "require",
    ("sslmode", "no-verify"): "require",
    ("sslaccept", "accept_invalid_certs"): None,  # as libpq does unless told otherwise
    ("sslaccept", "strict"): "verify-full",
}
PASSWORDS = ("password", "sslpassword")
# The parameters in which an @ is at home. Anywhere else past the login, it ends a password.
_FREE_TEXT = re.compile(r"[?&](user|host|options|passfile|\w*name|\w*password|ssl\w+)=[^&]*")
HOW_TO_WRITE = "write postgresql://user:password@host/name or sqlite:///path"


class Address(NamedTuple):
    """A database's URL for the driver, with the schema that the original URL named."""

    url: sa.URL
    schema: str | None = None  # where tables are, unless their name says

    @property
    def secrets(self) -> list[str]:
        query = self.url.normalized_query
        found = self.url.password, *(each for name in PASSWORDS for each in query.get(name, ()))
        return [secret for secret in found if secret]

    @property
    def without_secrets(self) -> str:
        url = self.url.difference_update_query(PASSWORDS)
        return url.render_as_string(hide_password=True)


def parse(text: str, base: Path) -> Address:
    """Read a database's URL. A relative SQLite path starts from the folder `base`."""
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        raise FenrisError(f"the database's URL can't be read; {HOW_TO_WRITE}") from None
    _refuse_stray_password(text, url)
    if url.get_backend_name() == "sqlite":
        path = base / os.path.expanduser(url.database or "")
        return Address(sa.URL.create("sqlite", database=str(path)))
    if url.get_backend_name() not in ("postgres", "postgresql"):
        raise FenrisError(f"only PostgreSQL and SQLite are supported; {HOW_TO_WRITE}")
    *_, schema = None, *url.normalized_query.get("schema", ())
    url = _with_libpq_tls(url).difference_update_query((*OTHER_CLIENTS, "schema"))
    return Address(url.set(drivername="postgresql+psycopg"), schema)


def _refuse_stray_password(text: str, url: sa.URL) -> None:
    """Refuse a URL whose password may have ended up in another of its parts.

    Errors quote those parts, and the host's name is sent to a name server.
    """
    is_file = url.get_backend_name() == "sqlite" and not url.host
    if not is_file:
        query = "".join(text.partition("@")[2].partition("?")[1:])
        is_cut_short = re.search(r"[?&]\w*password=", f"{url.username}{url.password}")
        if is_cut_short or "@" in f"{url.host}{url.database}{_FREE_TEXT.sub('', query)}":
            raise FenrisError("the database's URL has a second @; in a password, write it as %40")
    parameters = url.difference_update_query(PASSWORDS).normalized_query
    parts = url.username, url.host, url.database, *parameters, *chain(*parameters.values())
    if "\n" in text.strip() or any(may_be_secret(part) for part in parts if part):
        stray = "a password, another URL or a second line"
        raise FenrisError(f"the database's URL has {stray} where a name belongs; {HOW_TO_WRITE}")


def _with_libpq_tls(url: sa.URL) -> sa.URL:
    """Translate other clients' TLS parameters into those of libpq."""
    query = dict(url.query)
    if "sslidentity" in query:
        remedy = "save it as PEM files, and name them in sslcert and sslkey"
        raise FenrisError(f"the URL's sslidentity is a file that only Prisma reads; {remedy}")
    # To Prisma `sslcert` is the server's authority. To libpq it is the client's own certificate.
    if "sslaccept" in query and "sslcert" in query:
        query["sslrootcert"] = query.pop("sslcert")
    if query.get("sslaccept") == "strict" and "sslrootcert" not in query:
        query |= {"sslrootcert": "system", "sslmode": "verify-full"}
    for (name, value), mode in TLS_MODES.items():
        if query.get(name) == value:
            del query[name]
            if mode and not str(query.get("sslmode")).startswith("verify-"):
                query["sslmode"] = mode
    # With `system`, libpq checks the host's name too, and refuses any weaker mode.
    checks_name = query.get("sslmode", "verify-full") == "verify-full"
    if query.get("sslrootcert") == "system" and checks_name:
        query |= {"sslrootcert": _trusted_authorities(), "sslmode": "verify-full"}
    return url.set(query=query)


def _trusted_authorities() -> str:
    """Return the file of the authorities that this machine trusts, or else Mozilla's.

    psycopg's binary wheel brings its own OpenSSL, whose idea of `system` is a missing folder."""
    return ssl.get_default_verify_paths().cafile or certifi.where()
