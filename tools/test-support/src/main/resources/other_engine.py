"""Reads or changes a lake table with PyIceberg or deltalake. See OtherEngine.java."""

import json
import os
import sys


def iceberg(settings, name, command, argument):
    from pyiceberg.catalog import load_catalog

    catalog = load_catalog("default", **settings)
    if not catalog.table_exists(name):
        return [], {}
    table = catalog.load_table(name)
    if command == "delete":
        table.delete(argument)
    elif command == "compact":
        table.overwrite(table.scan().to_arrow())
    elif command == "expire":
        current = table.current_snapshot().snapshot_id
        old = [each.snapshot_id for each in table.snapshots() if each.snapshot_id != current]
        table.maintenance.expire_snapshots().by_ids(old).commit()
    elif command == "undo":
        parent = table.current_snapshot().parent_snapshot_id
        table.manage_snapshots().rollback_to_snapshot(parent).commit()
    scan = table.scan(argument) if command == "where" else table.scan()
    return scan.to_arrow().to_pylist(), table.properties


def delta(settings, name, command, argument):
    import pyarrow
    from deltalake import DeltaTable, QueryBuilder

    location = settings.pop("warehouse") + "/" + name.replace(".", "/")
    if not DeltaTable.is_deltatable(location, settings):
        return [], {}
    table = DeltaTable(location, storage_options=settings)
    if command == "delete":
        table.delete(argument)
    elif command == "compact":
        table.optimize.compact()
    elif command == "expire":
        table.vacuum(retention_hours=0, enforce_retention_duration=False, dry_run=False)
        table.create_checkpoint()
    elif command == "undo":
        table.restore(table.version() - 1)
    if command == "where":
        rows = pyarrow.table(QueryBuilder().register("t", table).execute("SELECT * FROM t WHERE " + argument))
    else:
        rows = table.to_pyarrow_table()
    protocol = table.protocol()
    versions = {"protocol": f"{protocol.min_reader_version} {protocol.min_writer_version}"}
    return rows.to_pylist(), table.metadata().configuration | versions


def main(kind, name, command, argument, *settings):
    engine = {"iceberg": iceberg, "delta": delta}[kind]
    rows, properties = engine(dict(each.split("=", 1) for each in settings), name, command, argument)
    print(properties.get("flink-workday.mark", "none"))
    print(properties.get("protocol", ""))
    for row in rows:
        row.pop("_loaded_at", None)
        print(" ".join(text(value) for value in row.values()))


def text(value):
    if value is None or isinstance(value, (bool, list, dict)):
        return json.dumps(value, default=text, ensure_ascii=False)
    return format(value, "f") if type(value).__name__ == "Decimal" else str(value)


main(*sys.argv[1:])
# Arrow's threads can abort Python's own shutdown, after all is printed.
sys.stdout.flush()
os._exit(0)
