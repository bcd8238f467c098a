"""Reads or changes a lake table with PyIceberg or deltalake. See OtherEngine.java."""

import json
import operator
import os
import sys

import pyarrow

COMPARISONS = {"=": operator.eq, "<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge}


def iceberg(settings, name, command, argument):
    from pyiceberg.catalog import load_catalog

    catalog = load_catalog("default", **settings)
    if command == "append":
        catalog.create_namespace_if_not_exists(name.split(".")[0])
        catalog.create_table_if_not_exists(name, arrow(argument).schema).append(arrow(argument))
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
    elif command == "set":
        table.transaction().set_properties(dict([argument.split("=")])).commit_transaction()
    elif command == "appended":
        return appended_to_iceberg(table), table.properties
    elif command == "filters":
        return wrong_filters(table.scan().to_arrow(), {"scan": iceberg_filter(table)}), table.properties
    if command == "at":
        scan = table.scan(snapshot_id=table.history()[int(argument)].snapshot_id)
    else:
        scan = table.scan(argument) if command == "where" else table.scan()
    return scan.to_arrow().to_pylist(), table.properties


def appended_to_iceberg(table):
    from pyiceberg.manifest import ManifestEntryStatus
    from pyiceberg.table.snapshots import Operation
    from pyarrow.parquet import read_table

    return [
        row
        for snapshot in table.snapshots()
        if snapshot.summary.operation == Operation.APPEND
        for manifest in snapshot.manifests(table.io)
        for entry in manifest.fetch_manifest_entry(table.io)
        if entry.status == ManifestEntryStatus.ADDED and entry.snapshot_id == snapshot.snapshot_id
        for row in read_table(entry.data_file.file_path.removeprefix("file://")).to_pylist()
    ]


def iceberg_filter(table):
    from pyiceberg import expressions as e

    kinds = {"=": e.EqualTo, "<": e.LessThan, ">": e.GreaterThan, "<=": e.LessThanOrEqual, ">=": e.GreaterThanOrEqual}

    def count(column, comparison, value):
        if value is None:
            condition = e.IsNull(column) if comparison == "IS NULL" else e.NotNull(column)
        else:
            condition = kinds[comparison](column, value.as_py())
        return table.scan(condition, selected_fields=(column,)).to_arrow().num_rows

    return count


def delta(settings, name, command, argument):
    from deltalake import DeltaTable, write_deltalake

    location = settings.pop("warehouse") + "/" + name.replace(".", "/")
    if command == "append":
        write_deltalake(location, arrow(argument), mode="append", schema_mode="merge", storage_options=settings)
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
    elif command == "restore":
        table.restore(int(argument))
    elif command == "at":
        table.load_as_version(int(argument))
    elif command == "set":
        table.alter.set_table_properties(dict([argument.split("=")]))
    elif command == "appended":
        return appended_to_delta(location, table), table.metadata().configuration
    elif command == "filters":
        return wrong_filters(table.to_pyarrow_table(), delta_filters(table)), table.metadata().configuration
    rows = select(table, argument) if command == "where" else table.to_pyarrow_table()
    protocol = table.protocol()
    versions = {"protocol": f"{protocol.min_reader_version} {protocol.min_writer_version}"}
    return rows.to_pylist(), table.metadata().configuration | versions


def select(table, condition):
    from deltalake import QueryBuilder

    return pyarrow.table(QueryBuilder().register("t", table).execute("SELECT * FROM t WHERE " + condition))


def appended_to_delta(location, table):
    """By the rule of Spark's stream with skipChangeCommits, which deltalake lacks."""
    from pyarrow.parquet import read_table

    rows = []
    for version in range(table.version() + 1):
        with open(f"{location}/_delta_log/{version:020}.json") as commit:
            actions = [json.loads(line) for line in commit]
        if not any(action.get("remove", {}).get("dataChange") for action in actions):
            for added in (action["add"] for action in actions if action.get("add", {}).get("dataChange")):
                rows += read_table(location + "/" + added["path"]).to_pylist()
    return rows


def delta_filters(table):
    from pyarrow.dataset import field

    dataset = table.to_pyarrow_dataset()

    def through_arrow(column, comparison, value):
        if value is None:
            condition = field(column).is_null() if comparison == "IS NULL" else field(column).is_valid()
        else:
            condition = COMPARISONS[comparison](field(column), value)
        return dataset.to_table(filter=condition).num_rows

    def through_sql(column, comparison, value):
        if value is None:
            return select(table, f'"{column}" {comparison}').num_rows
        if pyarrow.types.is_binary(value.type):
            return select(table, f"\"{column}\" {comparison} X'{value.as_py().hex()}'").num_rows
        written = text(value.as_py()).replace("'", "''")
        kind = str(value.type)
        if pyarrow.types.is_decimal(value.type):
            kind = f"DECIMAL({value.type.precision}, {value.type.scale})"
            return select(table, f"\"{column}\" {comparison} CAST('{written}' AS {kind})").num_rows
        if pyarrow.types.is_timestamp(value.type):
            kind = 'Timestamp(Microsecond, Some("UTC"))' if value.type.tz else "Timestamp(Microsecond, None)"
        else:
            kind = {"bool": "Boolean", "float": "Float32", "double": "Float64", "date32[day]": "Date32", "string": "Utf8"}.get(kind, kind.title())
        return select(table, f"\"{column}\" {comparison} arrow_cast('{written}', '{kind}')").num_rows

    return {"arrow": through_arrow, "sql": through_sql}


def wrong_filters(whole, readers):
    wrong, tried = [], 0
    for column in (field.name for field in whole.schema if not pyarrow.types.is_nested(field.type)):
        present = [value for value in whole[column].to_pylist() if value is not None]
        cases = [("IS NULL", None, whole.num_rows - len(present)), ("IS NOT NULL", None, len(present))]
        # Engines differ in where they sort NaN, so with it only equality is tried.
        comparisons = COMPARISONS if all(value == value for value in present) else {"=": operator.eq}
        for value in {value for value in present if value == value}:
            for comparison, holds in comparisons.items():
                expected = sum(holds(other, value) for other in present)
                cases.append((comparison, pyarrow.scalar(value, whole[column].type), expected))
        for comparison, value, expected in cases:
            for reader, count in readers.items():
                tried += 1
                found = count(column, comparison, value)
                if found != expected:
                    wrong.append({"filter": f"{reader}: {column} {comparison} {str(value)[:50]} finds {found} of {expected}"})
    return wrong if tried else [{"filter": "none was tried"}]


def arrow(rows):
    rows = json.loads(rows)
    typed = [column.split(":") for column in rows[0]]
    columns = [pyarrow.array([row[column] for row in rows]) for column in rows[0]]
    return pyarrow.table({name: values.cast(kind) for (name, kind), values in zip(typed, columns)})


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
