"""The formats of `state.db`, and the limits of the values that it holds."""

from typing import Literal

# A repair copies the tables in this order.
TABLES = (
    *("drives", "readings", "raw_values", "ratings", "writers", "journal"),
    *("agreements", "weights", "alerts", "chunks", "notices", "remembered"),
)
LARGEST_INTEGER = 2**63 - 1
LAST_ROW_NUMBER = 2**32
EARLIEST, LATEST = -(2**32), 2**34  # 1833 and 2514, well outside the dates that Fenris takes
LONGEST_VECTOR = 1000  # an embedding model's vectors have a length of about 1
REC_STATE_KEYS = {
    *("status", "disposition", "acted_at", "fit", "note"),
    *("snoozed_until", "snooze_count", "outcome", "written_as"),
}
SourceName = Literal[
    "smartctl",
    "the system service",
    "udisks",
    "the kernel's counter",
    "an import",
    "Prometheus",
    "a day file",
]

FORMAT_1 = """
CREATE TABLE drives (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    key TEXT NOT NULL,            -- the identity key; empty when blank
    model TEXT, serial TEXT, host TEXT, path TEXT,
    capacity INTEGER,
    source TEXT NOT NULL,         -- where its newest reading came from
    advice TEXT,                  -- why it has no better source or no total, and the remedy
    counter_rules TEXT,           -- the pinned choice among a SATA drive's counters
    attached INTEGER,             -- null unless it was sampled here
    replaces INTEGER NOT NULL,    -- it took the place of another drive
    newest INTEGER
);
-- Appended in order of time, with no index: an index by drive would multiply the bytes written.
CREATE TABLE readings (
    number INTEGER PRIMARY KEY,
    drive INTEGER NOT NULL REFERENCES drives,
    at INTEGER NOT NULL,
    counter TEXT,                 -- decimal digits: it can exceed 64 bits
    percent_used INTEGER, power_on_hours INTEGER,
    critical_warning INTEGER, spare INTEGER, spare_threshold INTEGER,
    media_errors INTEGER, failing INTEGER,
    boot TEXT, boot_bytes INTEGER, awake_seconds INTEGER,
    set_aside INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE ratings (key TEXT NOT NULL, bytes TEXT NOT NULL, source TEXT, at INTEGER NOT NULL);
CREATE TABLE writers (
    day INTEGER, drive INTEGER, name TEXT, bytes INTEGER NOT NULL, estimated INTEGER NOT NULL,
    PRIMARY KEY (day, drive, name)
) WITHOUT ROWID;
CREATE TABLE journal (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    batch TEXT NOT NULL,          -- entries that are undone together
    at INTEGER NOT NULL,
    actor TEXT,                   -- null when Fenris itself wrote
    action TEXT NOT NULL,
    door TEXT NOT NULL, rec TEXT NOT NULL,
    before TEXT NOT NULL, after TEXT NOT NULL,
    replaced TEXT NOT NULL,       -- the source text that the patch replaced
    modified_ns INTEGER,          -- of a file that had no other date
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE agreements (
    door TEXT, rec TEXT, state TEXT, row_id TEXT, owed INTEGER NOT NULL, retired TEXT NOT NULL,
    PRIMARY KEY (door, rec)
) WITHOUT ROWID;
CREATE TABLE weights (
    proposal TEXT PRIMARY KEY, door TEXT NOT NULL, signal TEXT NOT NULL,
    weight REAL NOT NULL, evidence TEXT NOT NULL, at INTEGER NOT NULL
);
CREATE TABLE alerts (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL, subject TEXT NOT NULL, text TEXT NOT NULL,
    at INTEGER NOT NULL, acknowledged_at INTEGER, ended_at INTEGER,
    unsent TEXT NOT NULL          -- digests of the receivers that have yet to get it
);
CREATE UNIQUE INDEX one_alert_for_a_cause ON alerts (kind, subject) WHERE ended_at IS NULL;
CREATE TABLE chunks (
    door TEXT, digest TEXT, file TEXT NOT NULL, at INTEGER NOT NULL,
    vector BLOB NOT NULL,         -- 32-bit floats
    PRIMARY KEY (door, digest)
);
CREATE TABLE notices (key TEXT PRIMARY KEY, text TEXT NOT NULL, until INTEGER) WITHOUT ROWID;
CREATE TABLE remembered (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO remembered VALUES ('readings_epoch', '"' || hex(randomblob(8)) || '"');
"""

FORMAT_2 = """
ALTER TABLE drives ADD firmware TEXT;
ALTER TABLE drives ADD temperature_limit INTEGER;
ALTER TABLE drives ADD spins INTEGER NOT NULL DEFAULT 0;
ALTER TABLE drives ADD power_cycles INTEGER;
ALTER TABLE drives ADD since_boot_seconds INTEGER;
ALTER TABLE drives ADD awake_seconds INTEGER;
ALTER TABLE readings ADD temperature INTEGER;
ALTER TABLE readings ADD reallocated INTEGER;
ALTER TABLE readings ADD pending INTEGER;
ALTER TABLE readings ADD uncorrectable INTEGER;
ALTER TABLE readings ADD crc_errors INTEGER;
ALTER TABLE readings ADD misread TEXT;  -- the counter and wear that a correction replaced
ALTER TABLE weights ADD kind TEXT NOT NULL DEFAULT 'approved';
ALTER TABLE weights ADD old_weight REAL;
ALTER TABLE weights ADD others TEXT;   -- the weights that moved with it
ALTER TABLE weights ADD counted TEXT;  -- the recs and trades that the signal had by then
ALTER TABLE weights ADD reverts TEXT;  -- the approval that it took back
-- Apart from the readings, which are scanned often. These are read only for a correction.
CREATE TABLE raw_values (reading INTEGER PRIMARY KEY REFERENCES readings, packed BLOB NOT NULL);
-- What no SATA drive can have reached is not shown, even before the first sync.
UPDATE readings SET
    misread = '[' || coalesce(counter, 'null') || ',' || coalesce(percent_used, 'null') || ']',
    counter = CASE WHEN CAST(counter AS REAL) > 1e17 THEN NULL ELSE counter END,
    percent_used = nullif(percent_used, 255)
WHERE drive IN (SELECT number FROM drives WHERE counter_rules IS NOT NULL)
    AND (CAST(counter AS REAL) > 1e17 OR percent_used = 255);
UPDATE drives
SET advice = 'the total that was stored is impossible; a new or re-imported report corrects it'
WHERE number IN (SELECT drive FROM readings WHERE counter IS NULL AND misread NOT LIKE '[null%');
"""

# The step at index n turns format n into format n + 1. A released step never changes.
MIGRATIONS = [FORMAT_1, FORMAT_2]
