"""Prints an Iceberg table through PyIceberg, in the form of PyIceberg.java.

Takes the table's name and its catalog's options as key=value, or only the path of a table.
"""

import struct
import sys

import pyarrow as pa
from pyiceberg.catalog import load_catalog
from pyiceberg.table import StaticTable


def text(value):
    kind = value.type
    if not value.is_valid:
        return "null"
    if pa.types.is_map(kind):
        return "{" + ",".join(sorted(text(entry) for entry in value.values)) + "}"
    if pa.types.is_struct(kind):
        return "[" + ",".join(text(field) for field in value.values()) + "]"
    if pa.types.is_nested(kind):
        return "[" + ",".join(text(element) for element in value.values) + "]"
    if pa.types.is_temporal(kind):
        return str(value.value)
    plain = value.as_py()
    if isinstance(plain, float):
        return "nan" if plain != plain else struct.pack(">d", plain).hex()
    if isinstance(plain, (str, bytes)):
        return "x" + (plain.encode() if isinstance(plain, str) else plain).hex()
    return f"{plain:f}" if pa.types.is_decimal(kind) else str(plain).lower()


name, *options = sys.argv[1:]
if options:
    catalog = load_catalog("fluss-iceberg-catalog", **dict(o.split("=", 1) for o in options))
    table = catalog.load_table(name)
else:
    table = StaticTable.from_metadata(name)
for row in zip(*table.scan().to_arrow().columns):
    print("row [" + ",".join(text(value) for value in row) + "]")
