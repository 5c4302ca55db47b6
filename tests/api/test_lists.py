"""Lists as people save them, offline and over HTTP."""
import csv
import gzip
import json
import math
import os
import pty
import subprocess

import pytest

from tests.support.lists import SMOKER, as_csv, post_list, rows_of, smokers
from tests.support.paths import BUILD, shared
from tests.support.programs import oncorisk

NODULES = "subject,years_quit,vessel_count,nodule_count\n"
CLEAN = (
    "subject,age,sex,smoking_status,cigarettes_per_day,years_smoked,years_quit,asbestos\n"
    "0042,62.5,male,former,20,30,5,true\n"
    "Müller,70,female,current,15,,0,false\n"
)


@pytest.fixture
def score(tmp_path):
    def run(model, content, *flags, name="list.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return oncorisk("score", model, path, *flags, **options)

    return run


def without(rows, *columns):
    return [{name: cell for name, cell in row.items() if name not in columns} for row in rows]


def test_invite_do_not_invite_and_ask(score):
    people = [
        {"subject": "sure", **SMOKER},
        {"subject": "either-way", **SMOKER, "copd": "NA"},
        {"subject": "phone", **SMOKER, "lung_cancer_relatives": ""},
        {"subject": "never", **SMOKER, "smoking_status": "never"}
        | dict.fromkeys(["cigarettes_per_day", "years_smoked", "years_quit"], ""),
        {"subject": "typo", **SMOKER, "age": "6z"},
    ]
    done = score("plcom2012", as_csv({**row, "postcode": "AB1"} for row in people))
    sure, either_way, phone, never, typo = rows_of(done.stdout)
    assert float(sure["probability"]) == pytest.approx(0.008916985, abs=1e-9)
    assert (either_way["band"], either_way["ask"]) == ("below-threshold", "")
    assert float(either_way["probability_high"]) == pytest.approx(0.0127, abs=5e-5)
    assert (phone["status"], phone["band"], phone["probability"]) == ("bounded", "", "")
    assert phone["ask"] == "lung_cancer_relatives" and "had lung cancer?" in phone["question"]
    assert never["status"] == "not_applicable" and "have smoked" in never["message"]
    assert typo["message"].startswith("line 6, column age: must be a number from 18")
    assert done.stderr == (
        "Unused columns: postcode\nRows:   5\n"
        "Status: 1 scored, 2 bounded, 1 not_applicable, 1 invalid\n"
        "Band:   2 below-threshold\nTo ask: 1\n"
    )


SAVED = {
    "bom and crlf": ("\ufeff" + CLEAN.replace("\n", "\r\n")),
    "semicolons": CLEAN.replace(",", ";").replace("62.5", "62,5"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", ", "),
    "headers": CLEAN.replace("years_quit", "Years Quit").replace("subject", "SUBJECT"),
    "title": "Invitations, January,,,,,,\n\n" + CLEAN.replace("\n", "\n,,,,,,,\n"),
    "words": CLEAN.replace(",male", ",M").replace("true", "Y").replace("false", "0"),
    "missing": CLEAN.replace(",,", ",#N/A,"),
    "windows-1252": CLEAN.encode("cp1252"),
    "gzip members": gzip.compress(CLEAN[:99].encode()) + gzip.compress(CLEAN[99:].encode()),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_saved_file_gives_what_a_clean_one_does(score, way):
    clean = score("bach", CLEAN).stdout
    assert [row["status"] for row in rows_of(clean)] == ["scored", "bounded"]
    assert score("bach", SAVED[way]).stdout == clean


@pytest.mark.parametrize(
    "content, said",
    [
        (b"PK\x03\x04rest", "CSV UTF-8"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
        (gzip.compress(CLEAN.encode() * 9000)[:-20], "cut short"),
        (CLEAN + '"7,60,male\n', "line 4 opens a quote"),
        (CLEAN.replace("asbestos", "Age"), "columns 2 and 8 both give age"),
        (CLEAN.replace("asbestos", "asbestis"), "column asbestos=asbestis"),
        (CLEAN.replace("years_quit", "other"), "no column years_quit, which line 2 needs"),
        ("", "empty"),
    ],
    ids=range(8),
)
def test_a_file_that_fails_as_a_whole_gives_no_rows(score, content, said):
    done = score("bach", content, status=1)
    assert said in done.stderr and done.stdout == ""


def test_joined_exports_are_refused_if_their_columns_differ_in_order(score):
    first = NODULES + "a,3,9,2\n"
    alike = rows_of(score("lccm", first + first).stdout)
    assert [row["status"] for row in alike] == ["scored", "invalid", "scored"]
    second = "subject,vessel_count,years_quit,nodule_count\nb,9,3,2\n"
    done = score("lccm", first + second, status=1)
    assert "line 3 is a second header" in done.stderr and done.stdout == ""


def test_a_header_one_name_short_is_read_only_as_r_writes_it(score):
    names = ["years_quit", "vessel_count", "nodule_count"]
    quoted = "\t".join(f'"{name}"' for name in names) + '\n"1"\t3\t9\t2\n"2"\t3\t9\t2\n'
    by_hand = 1 / (1 + math.exp(-(1.053 - 0.178 * 3 + 0.238 * 9 - 0.203 * 2)))
    scored = [float(row["probability"]) for row in rows_of(score("lccm", quoted).stdout)]
    assert scored == pytest.approx([by_hand] * 2)
    done = score("lccm", "\t".join(names) + "\n3\t9\t2\t7\n4\t9\t2\t7\n", status=1)
    assert "one name fewer" in done.stderr and done.stdout == ""


def test_a_column_that_no_row_needs_may_be_left_out(score):
    current = {**SMOKER, "smoking_status": "current", "height_cm": 200, "weight_kg": 108}
    full = score("plcom2012", as_csv([{**current, "years_quit": 0}])).stdout
    assert rows_of(full)[0]["status"] == "scored"
    assert score("plcom2012", as_csv(without([current], "years_quit", "bmi"))).stdout == full


def test_bad_rows_are_reported_and_the_rest_scored(score):
    text = NODULES + 'a,3,9,2\n\nb,3,5,9,2\nc,3\nd,"1,234",x,2\n"e"f,3,9,2\ng,3,9,2\n'
    rows = rows_of(score("lccm", text).stdout)
    assert [row["subject"] for row in rows] == ["a", "b", "c", "d", "", "g"]
    assert [row["status"] for row in rows] == ["scored"] + ["invalid"] * 4 + ["scored"]
    assert rows[1]["message"] == "line 4: the row has 5 cells, where the header has 4"
    assert "line 6, column years_quit: could have a decimal mark" in rows[3]["message"]
    assert "line 6, column vessel_count: must be a whole number" in rows[3]["message"]


def test_subjects_are_kept_exactly_and_never_become_formulas(score):
    kept = ["007", "1e3", "NA", " 8 ", 'a"b', "a,b", "a\nb", "'x", "a;=b"]
    escaped = ["=1+1", "+44", "-7", "@a", "\t=b", " =c"]
    rows = [{"subject": subject, **SMOKER} for subject in kept + escaped]
    found = [row["subject"] for row in rows_of(score("plcom2012", as_csv(rows)).stdout)]
    assert found == kept + ["'" + subject for subject in escaped]


def test_columns_values_missing_words_and_constants(score, api):
    theirs = "id;smoke;Age 1971;sex;cpd;years_smoked;years_quit\n0042;exsmoke;62,5;2,0;20;999;5\n"
    ours = CLEAN.split("\n")[0] + "\n0042,62.5,male,former,20,,5,true\n"
    options = {
        "column": ["subject=id", "smoking_status=smoke", "age=age_1971", "cigarettes_per_day=cpd"],
        "value": ["smoking_status:exsmoke=former", "sex:1=female", "sex:2=male"],
        "missing": ["999"],
        "set": ["asbestos=yes", "platform=GPL570"],
    }
    flags = [f"--{name}={value}" for name, values in options.items() for value in values]
    expected = score("bach", ours).stdout
    assert score("bach", theirs, *flags).stdout == expected
    posted = rows_of(post_list(api, "bach", theirs, **options).expect(200).body)
    assert without(posted, "id", "version") == without(rows_of(expected), "id", "version")


@pytest.mark.parametrize(
    "flag, said",
    [
        ("--column=agee=x", "did you mean age?"),
        ("--column=age=agee", "no column agee"),
        ("--value=sex:1=robot", "one of female, male"),
        ("--value=sex=1", "INPUT:WRITTEN=MEANT"),
        ("--set=age=300", "from 18 to 110"),
        ("--set=subject=1", "as it is written"),
        ("--decimal=dot", "point or comma"),
    ],
)
def test_a_bad_option_is_named(score, flag, said):
    assert said in score("bach", CLEAN, flag, status=1).stderr


def test_one_patient_gets_the_same_numbers_everywhere(score, api):
    people = list(smokers(1500, incomplete=0.4))
    offline = rows_of(score("plcom2012", as_csv(people)).stdout)
    posted = rows_of(post_list(api, "plcom2012", as_csv(people)).expect(200).body)
    assert [row["subject"] for row in posted] == [person["subject"] for person in people]
    assert without(posted, "id", "version") == without(offline, "id", "version")

    requests = [{"subject": p["subject"], "inputs": without([p], "subject")[0]} for p in people]
    nested, flat = ("".join(json.dumps(x) + "\n" for x in xs) for xs in (requests, people))
    printed = score("plcom2012", nested, name="nested").stdout
    assert printed == oncorisk("score", "plcom2012", "-", stdin=flat).stdout
    reply = post_list(api, "plcom2012", nested, media_type="application/x-ndjson").expect(200)
    lines = [json.loads(line) for line in reply.body.splitlines()]
    assert without(lines, "id", "version") == [json.loads(line) for line in printed.splitlines()]
    for request, row, line in list(zip(requests, posted, lines))[:60]:
        single = api.score("plcom2012", request["inputs"])
        for member in "status", "outputs", "bounds", "band", "ask", "warnings":
            assert line.get(member) == single.get(member)
        numbers = [float(cell) for name, cell in row.items() if "probability" in name and cell]
        assert numbers == single.get("bounds", {}).get("probability", []) + list(
            (single["outputs"] or {}).values()
        )


def test_a_bad_line_of_ndjson_fails_alone(score):
    good = json.dumps({"subject": 7, "phone": "1", **SMOKER})
    mistyped = json.dumps({"inputs": {**SMOKER, "agee": 3}})
    done = score("plcom2012", f'{good}\n{{"age": \n\n[1]\n{mistyped}\n{good}\n', name="a.ndjson")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [line["status"] for line in lines] == ["scored", *["invalid"] * 3, "scored"]
    assert lines[0]["subject"] == "7" and "Unused columns: phone\n" in done.stderr
    assert lines[2]["message"] == "line 4: the row is not a JSON object"
    assert "did you mean age?" in lines[3]["message"]


def test_a_subject_that_is_an_object_is_refused(score):
    line = json.dumps({"subject": {"reference": "Patient/1"}, "inputs": SMOKER})
    row = json.loads(score("plcom2012", line, name="a.ndjson").stdout)
    assert (row["status"], row["subject"]) == ("invalid", None)
    assert row["message"] == "line 1, subject: must be a string or a number"


def test_a_long_pipe_is_read_whole():
    done = oncorisk("score", "lccm", "-", stdin=NODULES + f"{'x' * 200},3,9,2\n" * 25000)
    assert done.stdout.count(",scored,") == 25000


def test_a_terminal_gets_a_progress_bar():
    ours, theirs = pty.openpty()
    command = [BUILD / "oncorisk", "score", "lccm", "-"]
    text = (NODULES + "a,3,9,2\n").encode()
    subprocess.run(command, input=text, stdout=subprocess.PIPE, stderr=theirs, check=True)
    assert b"#] 100%  1 of 1 rows" in os.read(ours, 4096)
    os.close(ours), os.close(theirs)


def test_reference_rows_match_as_lists():
    paths = [p for p in shared("reference").glob("*.csv") if not p.name.startswith("published")]
    for path in paths:
        scored = rows_of(oncorisk("score", path.stem, path).stdout)
        expected = [float(row["expected"]) for row in rows_of(path.read_text())]
        assert [float(row["probability"]) for row in scored] == pytest.approx(expected, abs=1e-9)


def test_nhefs_goes_through_plcom2012_with_its_own_codes():
    path = shared("data/cohorts/nhefs.csv")
    flags = """
        --column subject=seqn --column cigarettes_per_day=smokeintensity
        --column years_smoked=smokeyrs --column height_cm=ht --column weight_kg=wt71
        --value race:0=white --value race:1=NA --value education:1=1 --value education:2=1
        --value education:3=2 --value education:4=4 --value education:5=5
        --set smoking_status=current --set copd=NA --set prior_cancer=NA
        --set lung_cancer_relatives=NA
    """
    rows = rows_of(oncorisk("score", "plcom2012", path, *flags.split()).stdout)
    with open(path) as file:
        assert [row["subject"] for row in rows] == [row["seqn"] for row in csv.DictReader(file)]
    assert sum(row["status"] == "bounded" for row in rows) > 1600
    # 235: white, 36, left high school early, BMI 23.082, 20 a day for 24 years. By hand the log
    # odds are -5.91153, and 1.40149 more with COPD, a past cancer and a relative.
    bounds = [float(rows[1][f"probability_{end}"]) for end in ("low", "high")]
    assert bounds == pytest.approx([0.0027007, 0.0108783], rel=1e-3)


def test_uk_nodules_go_through_mayo():
    path = shared("data/cohorts/uk_nodules_999.csv")
    lobes = {row["location"] for row in rows_of(path.read_text())}
    flags = [f"--value=upper_lobe:{x}={'Upper' in x or 'Lingular' in x}" for x in lobes]
    flags += """
        --column smoking_status=smoke.status --column nodule_diameter_mm=diameter
        --column spiculation=spiculate --column upper_lobe=location
        --value smoking_status:exsmoke=former --missing NR --set extrathoracic_cancer=NA
    """.split()
    rows = rows_of(oncorisk("score", "mayo", path, *flags).stdout)
    assert len(rows) == 999 and {row["status"] for row in rows} == {"bounded"}
    # 84, 5 mm, smoking unknown: -6.8272 + 0.0391 * 84 + 0.1274 * 5, then + 0.7917 + 1.3388.
    bounds = [float(rows[0][f"probability_{end}"]) for end in ("low", "high")]
    assert bounds == pytest.approx([0.051867, 0.315333], rel=1e-3)


@pytest.mark.parametrize("option", [("--missing", "99,9"), ("--value", "pack_years:99,9=NA")])
def test_a_code_may_have_a_decimal_comma(score, option):
    text = "age;smoking_status;pack_years;cigarettes_per_day;years_smoked\n"
    text += "62;current;99,9;;\n62;current;30,5;;\n"
    rows = rows_of(score("uspstf-2021", text, *option).stdout)
    assert [(row["status"], row["band"]) for row in rows] == [
        ("bounded", ""),
        ("scored", "eligible"),
    ]
