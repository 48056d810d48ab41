"""What SQLite lets a damaged disk or another program do, and PostgreSQL would itself refuse."""

from collections import Counter
from collections.abc import Iterator

from sqlalchemy import Connection


def damage_in(connection: Connection) -> Iterator[str]:
    if connection.dialect.name != "sqlite":
        return
    for (finding,) in connection.exec_driver_sql("PRAGMA integrity_check(20)").all():
        if finding != "ok":
            yield " ".join(finding.split())
    orphans = connection.exec_driver_sql("PRAGMA foreign_key_check")
    for (table, parent), count in Counter((row.table, row.parent) for row in orphans).items():
        yield f"table {table} has {count} row{'s' * (count != 1)} whose {parent} is missing"
