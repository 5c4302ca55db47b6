"""How a list's columns would be read, before anyone is scored."""
import gzip

SAVED = b"Clinic list\n\nSubject;AGE;smoker;copd\n1;62;1;no\n2;300;2;yes\n3;62;former;\n"


def preview(api, body, query=""):
    path = f"/v1/models/plcom2012/batch/preview{query}"
    reply = api.post(path, body, {"Content-Type": "application/octet-stream"})
    return reply.expect(200).json


def test_columns_are_matched_as_a_batch_would_and_nothing_is_stored(daemon):
    entries = daemon.api.entry_count()
    assert preview(daemon.api, SAVED)["columns"] == [
        {"name": "Subject", "input": "subject", "values": ["1", "2", "3"], "refused": []},
        {"name": "AGE", "input": "age", "values": ["62", "300"], "refused": ["300"]},
        {"name": "smoker", "input": None, "values": ["1", "2", "former"], "refused": []},
        {"name": "copd", "input": "copd", "values": ["no", "yes"], "refused": []},
    ]
    assert daemon.api.entry_count() == entries


def test_options_take_effect(api):
    query = "?column=smoking_status=smoker&value=smoking_status:1=current&column=bmi=age"
    _, age, smoker, _ = preview(api, SAVED, query)["columns"]
    assert (smoker["input"], smoker["refused"], age["input"]) == ("smoking_status", ["2"], "bmi")


def test_the_start_of_a_gzipped_file_will_do(api):
    rows = "".join(f"{n},{40 + n % 50}\n" for n in range(400_000))
    packed = gzip.compress(f"subject,age\n{rows}".encode(), 1)
    _, age = preview(api, packed[: len(packed) // 2])["columns"]
    assert age["values"] == [str(years) for years in range(40, 52)]


def test_ndjson_has_no_columns(api):
    assert preview(api, b'{"age": 62}\n') == {"format": "ndjson", "columns": []}
