"""Detecting PostgreSQL's row-level security, which silently leaves rows out of a result."""

from typing import NamedTuple

import sqlalchemy as sa

from fenris.core.problems import FenrisError
from fenris.databases.connections import quoted_table

# A view reads its tables as its owner, unless it is `security_invoker`. A policy lets every row
# through if it is permissive and `true`, and no restrictive one narrows it.
_FILTERED = """
WITH RECURSIVE used(id, reader) AS (
    SELECT to_regclass(:name)::oid, quote_ident(current_user)::regrole::oid
    UNION
    SELECT refobjid, CASE WHEN reloptions::text ~* 'security_invoker=(t|y|on|1)'
        THEN quote_ident(current_user)::regrole::oid ELSE relowner END
    FROM used JOIN pg_class v ON v.oid = id AND relkind = 'v'
    JOIN pg_rewrite r ON ev_class = id
    JOIN pg_depend ON objid = r.oid AND refclassid = 'pg_class'::regclass AND refobjid <> id
)
SELECT id::regclass::text, quote_ident(rolname), relkind = 'r' AND pg_relation_size(id) = 0
FROM used JOIN pg_class t ON t.oid = id JOIN pg_roles u ON u.oid = reader
WHERE relrowsecurity AND NOT (rolsuper OR rolbypassrls)
AND (relforcerowsecurity OR NOT pg_has_role(reader, relowner, 'USAGE'))
AND (
    SELECT bool_or(polpermissive AND is_true) AND bool_and(polpermissive OR is_true)
    FROM pg_policy, LATERAL (SELECT pg_get_expr(polqual, id) = 'true') q(is_true)
    WHERE polrelid = id AND polcmd IN ('r', '*') AND EXISTS (
        SELECT FROM unnest(polroles) r WHERE r = 0 OR pg_has_role(reader, r, 'USAGE')
    )
) IS NOT TRUE
ORDER BY 3, 1 LIMIT 1
"""


class RowsHidden(FenrisError):
    """The rows that were asked for may exist, but row-level security hides them."""


class Filter(NamedTuple):
    """A table whose policies may hide rows from a user. Both names are quoted as in SQL."""

    table: str
    user: str

    @property
    def remedy(self) -> str:
        policy = f"CREATE POLICY fenris ON {self.table} TO {self.user} USING (true)"
        return f"connect as the table's owner, or have the owner run: {policy}"

    def hides(self, what: str) -> RowsHidden:
        cause = f"row-level security on {self.table} shows the user {self.user} {what}"
        return RowsHidden(f"{cause}; {self.remedy}")

    def __str__(self) -> str:
        cause = f"row-level security may hide some rows of {self.table}"
        return f"{cause}, which then don't count; to see them all, {self.remedy}"


def filter_on(connection: sa.Connection, table: str) -> Filter | None:
    """Return the filter on the table, or on a table under the view, if there is one.

    A table that has never held a row hides nothing, and so has no filter.
    """
    if connection.dialect.name == "sqlite":
        return None
    query = sa.text(" ".join(_FILTERED.split()))
    found = connection.execute(query, {"name": quoted_table(table)}).first()
    if found is None:
        return None
    name, user, is_empty = found
    return None if is_empty else Filter(name, user)
