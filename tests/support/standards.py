"""One patient's data as each standard interface spells it."""

DATATYPES = {bool: "BOOL", int: "INT64", float: "FP64", str: "BYTES"}


def tensors(rows, **members):
    """An inference request for rows that all have the same inputs."""
    inputs = [
        {
            "name": name,
            "datatype": DATATYPES.get(type(first), "FP64"),
            "shape": [len(rows)],
            "data": [row[name] for row in rows],
        }
        for name, first in rows[0].items()
    ]
    return {"inputs": inputs, **members}
