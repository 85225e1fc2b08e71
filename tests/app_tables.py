"""Three shapes of rec table that exist in the field, on SQLite and on PostgreSQL."""

import contextlib
import sqlite3
import uuid

from tests.support import NO_SAMPLING, ago

COMMON = """
    owner_user_id text NOT NULL, domain text NOT NULL, status text NOT NULL DEFAULT 'open',
    tldr text, body_md text, created_at timestamptz
"""
FULL = """
    acted_disposition text, acted_at timestamptz, subjective_fit_1_5 integer, outcome_note text,
    snoozed_until timestamptz, snooze_count integer NOT NULL DEFAULT 0, rx_md_path text,
    signals_fired jsonb, drift_score real, rule_id text
"""
SHAPES = {
    "text ids": f"id text PRIMARY KEY, {COMMON}, {FULL}",
    "skip under dismissed": f"""id uuid PRIMARY KEY, {COMMON}, {FULL}, channel text NOT NULL,
        CHECK (acted_disposition <> 'skipped' OR status = 'dismissed')""",
    "slim": f"""id uuid PRIMARY KEY, {COMMON}, disposition_note text, snooze_until timestamptz,
        disposition text CHECK (disposition <> 'dismissed')""",
}

APP_TRADES = """id text PRIMARY KEY, ticker text NOT NULL, side text NOT NULL, qty float NOT NULL,
    entry_price float NOT NULL, entry_at timestamp NOT NULL, exit_price float, exit_at timestamp,
    realized_pnl float, fees float NOT NULL DEFAULT 0, related_rec_id text,
    rec_influence_kind text"""


class Sqlite:
    def __init__(self, path):
        self.path, self.url = path, f"sqlite:///{path}"
        self.away = path.with_suffix(".away")

    def sql(self, statement, *values):
        path = self.path if not self.away.exists() else self.away
        with contextlib.closing(sqlite3.connect(path)) as db, db:
            db.execute("PRAGMA synchronous = OFF")
            return db.execute(statement, values).fetchall()

    def stop(self):
        if self.path.exists():
            self.path.rename(self.away)

    def start(self):
        if self.away.exists():
            self.away.rename(self.path)


class App:
    """The other app: it owns the table, and has buttons of its own."""

    def __init__(self, space, database, shape, settings=""):
        self.space, self.database, self.shape = space, database, shape
        self.disposition = "disposition" if shape == "slim" else "acted_disposition"
        self.note = "disposition_note" if shape == "slim" else "outcome_note"
        self.until = "snooze_until" if shape == "slim" else "snoozed_until"
        columns = SHAPES[shape]
        if isinstance(database, Sqlite):
            columns = columns.replace("uuid", "text").replace("timestamptz", "text")
        database.sql(f"CREATE TABLE recommendations ({columns})")
        match = 'match = { domain = "home" }'
        space.settings(
            f'{NO_SAMPLING}[doors.home]\ndatabase = "{database.url}"\n{match}\n{settings}'
        )

    def add(self, name, file=True, **columns):
        id_ = name if self.shape == "text ids" else str(uuid.uuid5(uuid.NAMESPACE_URL, name))
        values = {"id": id_, "owner_user_id": "u1", "domain": "home", "tldr": name}
        values |= {"channel": "web"} if self.shape == "skip under dismissed" else {}
        values |= {"created_at": ago(1).isoformat(), **columns}
        places = ", ".join("?" * len(values))
        insert = f"INSERT INTO recommendations ({', '.join(values)}) VALUES ({places})"
        self.database.sql(insert, *values.values())
        return id_, self.space.rec(id_) if file else None

    def add_many(self, count):
        """Generated rows with no file, each with a body of 1,760 characters. PostgreSQL only."""
        self.database.sql(
            "INSERT INTO recommendations (id, owner_user_id, domain, tldr, body_md, created_at)"
            " SELECT 'r' || n, 'u1', 'home', 'Advice ' || n, repeat(md5(n::text), 55), ?"
            f" FROM generate_series(1, {count}) n",
            ago(1),
        )

    def reach_by(self, port, parameters=""):
        """Point the settings at another port of loopback."""
        path, direct = self.space.root / "fenris.toml", f"{self.database.port}/postgres"
        path.write_text(path.read_text().replace(direct, f"{port}/postgres?{parameters}"))

    def set(self, id_, **columns):
        changes = ", ".join(f"{name} = ?" for name in columns)
        self.database.sql(
            f"UPDATE recommendations SET {changes} WHERE id = ?", *columns.values(), id_
        )

    def get(self, id_, *columns):
        query = f"SELECT {', '.join(columns)} FROM recommendations WHERE id = ?"
        return self.database.sql(query, id_)[0]

    def spelling(self, disposition):
        if disposition is None:
            return "open", None
        if disposition == "dismissed":
            return "dismissed", None if self.shape == "slim" else disposition
        under_dismissed = (disposition, self.shape) == ("skipped", "skip under dismissed")
        return "dismissed" if under_dismissed else "acted", disposition

    def decide(self, id_, disposition, at=None):
        status, stored = self.spelling(disposition)
        when = (
            {}
            if self.shape == "slim"
            else {"acted_at": disposition and (at or ago(hours=1)).isoformat()}
        )
        self.set(id_, status=status, **{self.disposition: stored}, **when)

    def decision(self, id_):
        return self.get(id_, "status", self.disposition)

    def rows(self):
        return self.database.sql("SELECT * FROM recommendations ORDER BY id")
