"""Validating a score on a cohort: against R, against papers, and on bad input."""
import gzip
import json
import math
import random
from urllib.parse import urlencode
from xml.etree import ElementTree

import pytest

from tests.support.artefacts import shipped
from tests.support.lists import as_csv, rows_of, smokers
from tests.support.paths import shared
from tests.support.programs import CANARY, oncorisk
from tests.support.records import stored_bytes
from tests.support.validation import FIXTURES, codes, differences, evaluate, omitted

COHORT = FIXTURES / "cohort.csv"
FROM_R = json.loads((FIXTURES / "expected.json").read_text())
PLAIN = "--outcome y --score s"


def table(outcomes, scores, **more):
    columns = {"y": outcomes, "s": scores, **more}
    return as_csv(dict(zip(columns, row)) for row in zip(*columns.values()))


def refusal(text, options):
    return oncorisk("evaluate", "-", *options.split(), stdin=text, status=1).stderr


@pytest.mark.parametrize("options", FROM_R)
def test_it_agrees_with_r(options):
    assert list(differences(evaluate(COHORT, options), FROM_R[options])) == []


def test_the_bootstrap_is_near_delong_and_the_same_on_any_threads():
    options = "--outcome cancer --score new --against old --bootstrap 2000"
    one, many = (evaluate(COHORT, options, "--threads", count) for count in (1, 5))
    assert one == many
    assert one["auc_bootstrap"] != evaluate(COHORT, options, "--seed", 2)["auc_bootstrap"]
    assert one["auc_bootstrap"]["ci"] == pytest.approx(one["auc"]["ci"], abs=0.006)
    gain = one["comparison"]["auc_difference_bootstrap"]
    assert gain["se"] == pytest.approx(one["comparison"]["auc_difference"]["se"], rel=0.06)
    z = gain["value"] / gain["se"]
    assert one["comparison"]["bootstrap_p"] == pytest.approx(math.erfc(z / math.sqrt(2)))


def test_the_glioma_papers_odds_ratios_come_from_its_counts():
    """Zhao et al. 2018, Table 3."""
    counts = [(24, 54), (77, 142), (146, 275), (220, 215), (166, 135), (110, 79)]
    printed = [(1.22, 0.70, 2.13), (1.20, 0.71, 2.01), (2.30, 1.37, 3.86), (2.77, 1.63, 4.71)]
    printed.append((3.13, 1.79, 5.49))
    rows = (f"1,{s}\n" * cases + f"0,{s}\n" * others for s, (cases, others) in enumerate(counts, 1))
    result = evaluate("y,s\n" + "".join(rows), f"{PLAIN} --cuts 2,3,4,5,6 --design case-control")
    first, *groups = result["odds_ratios"]["bands"]["groups"]
    assert first["reference"] and len(groups) == len(printed)
    for ratio, expected in zip((group["odds_ratio"] for group in groups), printed):
        assert [ratio["value"], *ratio["ci"]] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    "name, counts, spread, bands, cuts, tests, c, hazard_ratio",
    [
        (
            "luad_log2fpkm",
            (469, 171),
            (4.402763, 1.096259),
            [458, 11, 0],
            (3.898605, 4.81801),
            (6.443, 1, 30.367),
            (0.6329, 0.5618),
            1.490307,
        ),
        (
            "lusc_log2uq",
            (482, 207),
            (7.106978, 1.155835),
            [201, 195, 86],
            (6.58739, 7.56878),
            (11.158, 2, 7.127),
            (0.5838, 0.5398),
            1.154304,
        ),
    ],
)
def test_lcpi_on_tcga(tmp_path, name, counts, spread, bands, cuts, tests, c, hazard_ratio):
    """The figures are those of R's survival package."""
    genes = shipped("lcpi")
    genes["outputs"]["gene_score"]["primary"] = genes["outputs"]["index"].pop("primary")
    (tmp_path / "genes.json").write_text(json.dumps(genes))
    options = "--model lcpi --outcome event --time time_days --set platform=other --cuts 6.83,8.19"
    path = shared(f"data/lcpi/tcga_{name}.csv")
    result = evaluate(path, options, "--against", tmp_path / "genes.json")
    survival, spreads = result["survival"], result["distribution"]
    assert (result["n"], result["events"]) == counts
    assert (spreads["mean"], spreads["sd"]) == pytest.approx(spread, abs=1e-6)
    assert (spreads["lower_tertile"], spreads["upper_tertile"]) == pytest.approx(cuts, abs=1e-5)
    assert [group["n"] for group in survival["bands"]["groups"]] == bands
    by_band, by_tertile = survival["bands"]["log_rank"], survival["tertiles"]["log_rank"]
    ours = by_band["chi_square"], by_band["df"], by_tertile["chi_square"]
    assert ours == pytest.approx(tests, abs=1e-3)
    ours = result["c_index"]["value"], result["comparison"]["c_index"]["value"]
    assert ours == pytest.approx(c, abs=1e-4)
    assert survival["hazard_ratio"]["value"] == pytest.approx(hazard_ratio, abs=1e-6)
    assert result["score"]["label"] != result["comparison"]["against"]["label"]


@pytest.mark.parametrize(
    "control, case, option",
    [
        ("no", "YES", ""),
        ("FALSE", "True", ""),
        ("0.0", "1.0", ""),
        ("benign", "Malignant", ""),
        ("1", "2", "--case 2"),
        ("2", "1", "--case 1"),
        ("well", "Ill", "--case ill"),
    ],
)
def test_codings_of_the_outcome(control, case, option):
    result = evaluate(table([control, case, control, case], [1, 2, 3, 4]), f"{PLAIN} {option}")
    assert (result["cases"], result["auc"]["value"]) == (2, 0.75)


@pytest.mark.parametrize(
    "text, options, cause",
    [
        (table([1, 2], [1, 2]), "", "line 3, column y: the outcome must be 0 or 1"),
        (table([0, 1, 2], [1, 2, 3]), "--case 2", "third value"),
        (table([1, 1], [1, 2]), "", "only one class"),
        (table([0, 0], [1, 2], t=[1, 2]), "--time t", "none of the 2 rows"),
        (table([0, 1], [1, 2], t=[1, -2]), "--time t", "line 3, column t: a time cannot be neg"),
        (table([0, 1], [1, "high"]), "", "line 3, column s"),
        (table([0, 1], ["", ""]), "", "every row was left out, 2 of them because s is missing"),
        (table([0, 1], [0.5, 2]), "--type probability", "from 0 to 1"),
        (table([0, 1], [1, 2]), "--against nothing", "no column 'nothing'"),
        (table([0, 1], [1, 2]), "--cuts 2,1", "rising"),
        (table([0, 1], [0.1, 0.2]), "--cuts 5,10", "5% is 0.05"),
        (table([0, 1], [1, 2]), "--against y", "cannot also be the prediction"),
        (table([0, 1], [1, 2]), "--time y", "cannot also be the time"),
        (table([0, 1], [1, 2]), "--horizon 2", "needs follow-up times"),
        (table([0, 1], [1, 2], t=[1, 2]), "--time t --design case-control", "case-control"),
        (table([0, 1] * 30, range(60), g=range(60)), "--by g", "more than 50 different"),
    ],
)
def test_a_refusal_names_its_cause(text, options, cause):
    assert cause in refusal(text, f"{PLAIN} {options}")


def test_the_report_never_overwrites_the_cohort(tmp_path):
    path, text = tmp_path / "cohort.csv", table([0, 1], [1, 2])
    path.write_bytes(text.encode())
    done = oncorisk("evaluate", path, *PLAIN.split(), "--report", path, status=1)
    assert "--report would overwrite" in done.stderr and path.read_bytes() == text.encode()


def test_tied_reversed_and_few():
    tied = evaluate(table([0, 1] * 6, [0.3] * 12), PLAIN)
    assert tied["auc"] == {"value": 0.5} and codes(tied) == {"all_tied", "too_few_events"}
    backwards = evaluate(table([1] * 20 + [0] * 20, range(40)), PLAIN)
    assert backwards["auc"]["value"] == 0 and codes(backwards) == {"reversed", "few_events"}


def test_rows_left_out_are_counted_with_the_reason():
    rows = [{**row, "y": index % 2} for index, row in enumerate(smokers(30))]
    rows[1]["y"], rows[2]["bmi"], rows[3]["age"], rows[4]["y"] = "", "", -4, "NA"
    result = evaluate(as_csv(rows), "--outcome y --model plcom2012")["rows"]
    assert (result["read"], result["used"]) == (30, 26)
    assert [(item["reason"], item["count"], item["first_line"]) for item in result["left_out"]] == [
        ("y is missing", 2, 3),
        ("plcom2012 has only bounds, as an input is unknown", 1, 4),
        ("plcom2012 refuses an input", 1, 5),
    ]


def test_what_cannot_be_known_is_left_out():
    index = evaluate(COHORT, "--outcome cancer --score marker --against new")
    assert not {"calibration", "net_benefit"} & set(index) and "idi" not in index["comparison"]
    assert omitted(index) == {"calibration", "continuous_nri_and_idi"}
    assert "p" not in index["comparison"]["categorical_nri"]["total"]
    assert "calibration" not in evaluate(COHORT, "--outcome cancer --score new --type index")

    sampled = evaluate(COHORT, "--outcome cancer --score new --design case-control")
    assert list(sampled["calibration"]) == ["slope"] and "net_benefit" not in sampled
    assert not any("ppv" in cut or "npv" in cut for cut in sampled["cuts"])

    timed = evaluate(COHORT, "--outcome died --time months --score new")
    assert "log_rank" not in timed["survival"]["best_cuts"] and "calibration" not in timed


def test_a_models_horizon_is_found_in_the_files_unit():
    draw = random.Random(1)
    rows = [{**row, "y": draw.randint(0, 1), "t": draw.randint(1, 120)} for row in smokers(200)]
    options = "--outcome y --model plcom2012 --time"
    assert "--time-unit" in refusal(as_csv(rows), f"{options} t")
    result = evaluate(as_csv(rows).replace(",t\n", ",months\n"), f"{options} months")
    assert result == {**evaluate(as_csv(rows), f"{options} t --time-unit months"), "time": "months"}
    assert result["cases"] == sum(row["y"] and row["t"] <= 72 for row in rows)
    other = evaluate(as_csv(rows), f"{options} t --time-unit months --horizon 12")
    assert "calibration" in result and "calibration" in omitted(other)


def test_a_file_as_a_spreadsheet_saves_it(tmp_path):
    saved = COHORT.read_text().replace(",", ";").replace(".", ",").replace("cancer", "Cancer ")
    path = tmp_path / "saved.csv.gz"
    path.write_bytes(gzip.compress(f"Cohort of 2026\n\n{saved};;;\n".encode("utf-8-sig")))
    options = "--outcome cancer --score new --by site"
    assert evaluate(path, options) == evaluate(COHORT, options)


@pytest.mark.parametrize(
    "options, figures, shown",
    [
        ("--outcome cancer --against old", 6, "Gain in AUC"),
        ("--outcome died --time months --horizon 24", 6, "Log-rank"),
    ],
)
def test_the_report_stands_alone_and_keeps_text_as_text(tmp_path, options, figures, shown):
    text = COHORT.read_text().replace("east", "<script>\x1b[2J").replace("new", "<i>&", 1)
    path = tmp_path / "report.html"
    arguments = "evaluate", "-", *options.split(), "--score", "<i>&", "--by", "site"
    printed = oncorisk(*arguments, "--report", path, stdin=text).stdout
    auc = evaluate(COHORT, options, "--score", "new")["auc"]["value"]
    page = path.read_text()
    assert all(f"{auc:.3f} (" in output and shown in output for output in (page, printed))
    assert "\x1b" not in printed and "<script" not in page and "<i>" not in page
    assert not any(word in page for word in ("src=", "href=", "nan", "inf"))
    pictures = [part.split("</b>")[1].split("<figcaption")[0] for part in page.split("<figure")[1:]]
    assert len([ElementTree.fromstring(picture) for picture in pictures]) == figures


def test_odd_little_cohorts_get_an_answer_or_a_reason(tmp_path):
    draw = random.Random(3)
    for _ in range(40):
        count = draw.randint(2, 14)
        pool = draw.choice([[0, 1], [0, 0.5, 1], [1e-300, 0.9], [-1e300, 0, 1e300], range(9)])
        column = lambda values: draw.choices(values, k=count)  # noqa: E731
        text = table(
            column([0, 1]), column(pool), o=column(pool), t=column([0, 1, 5]), g=column("ab")
        )
        more = draw.choice(["--bootstrap 100", "--time t", "--time t --horizon 2", "--cuts 0.5"])
        arguments = f"{PLAIN} --against o --by g --top 3 {more} --report".split()
        done = oncorisk("evaluate", "-", *arguments, tmp_path / "page", stdin=text, status=None)
        assert done.returncode == 0 or "only one class" in done.stderr, (text, more, done.stderr)
        assert "nan" not in done.stdout.replace("malignant", "")


def nodules():
    draw = random.Random(5).randint
    rows = [
        {
            "subject": CANARY,
            "years_quit": draw(0, 15),
            "vessel_count": draw(0, 12),
            "nodule_count": draw(1, 9),
        }
        for _ in range(300)
    ]
    return as_csv({**row, "y": int(draw(0, 12) < row["vessel_count"])} for row in rows)


def post_cohort(api, text, **query):
    target = f"/v1/models/lccm/evaluate?{urlencode(query)}"
    return api.post(target, text.encode(), {"Content-Type": "text/csv"})


def test_the_call_gives_what_the_command_does_and_keeps_nothing(daemon):
    text, api = nodules(), daemon.api
    before = api.entry_count()
    reply = post_cohort(api, text, outcome="y", against="vessel_count", bootstrap=200).expect(200)
    offline = evaluate(text, "--model lccm --outcome y --against vessel_count --bootstrap 200")
    for member in ("auc", "auc_bootstrap", "calibration", "comparison", "cuts", "odds_ratios"):
        assert reply.json[member] == offline[member]
    scored = rows_of(oncorisk("score", "lccm", "-", stdin=text).stdout)
    columns = table([row["y"] for row in rows_of(text)], [row["probability"] for row in scored])
    assert reply.json["auc"] == evaluate(columns, PLAIN)["auc"]
    (entry,) = api.entries(before)
    assert (entry["action"], entry["version"], entry["detail"]) == ("evaluate", 1, '{"rows":300}')
    assert CANARY.encode() not in stored_bytes(daemon.data)
    assert b"<svg" in post_cohort(api, text, outcome="y", format="html").expect(200).body
    assert "outcome" in post_cohort(api, text).expect(422).json["detail"]


def test_an_admin_can_hold_a_new_version_against_the_active_one(daemon):
    better = shipped("lccm")
    better["terms"][1]["weight"], better["checks"] = 0.9, better["checks"][:1]
    daemon.api.upload(better).expect(201)
    reply = post_cohort(daemon.api, nodules(), outcome="y", version=2, against_version=1)
    comparison = reply.expect(200).json["comparison"]
    assert comparison["against"]["label"] == "lccm v1" and comparison["auc_difference"]["ci"][0] > 0
    clinic = daemon.api.new_client("clinic", "score")
    post_cohort(clinic, nodules(), outcome="y", against_version=2).expect(403)


def test_a_models_warnings_are_counted():
    rows = "".join(f"{years},3,2,{years % 2}\n" for years in range(20))
    result = evaluate(f"years_quit,vessel_count,nodule_count,y\n{rows}", "--model lccm --outcome y")
    (beyond,) = (item["detail"] for item in result["warnings"] if "0 to 15" in item["detail"])
    assert beyond.startswith("From lccm, on 4 of the rows: ")


def test_a_large_cohort_is_the_same_on_any_threads():
    header, rows = COHORT.read_text().split("\n", 1)
    options = "--outcome died --time months --horizon 24 --score new --against old --threads"
    one, many = (evaluate(f"{header}\n{rows * 60}", options, count) for count in (1, 4))
    assert one == many and one["n"] == 24000


def test_a_chance_of_survival_is_evaluated_as_a_risk(tmp_path):
    model = shipped("lccm")
    model["outputs"]["probability"].pop("primary", None)
    well = {"value": "1 - probability", "meaning": "Staying well.", "horizon_years": 1}
    model["outputs"]["well"] = {"type": "survival", "primary": True, **well}
    (tmp_path / "well.json").write_text(json.dumps(model))
    result = evaluate(nodules(), "--outcome y --against lccm --model", tmp_path / "well.json")
    risk = result["comparison"]
    assert result["auc"]["value"] == pytest.approx(risk["auc"]["value"])
    assert result["calibration"]["expected"] == pytest.approx(risk["calibration"]["expected"])


def test_a_genetic_model_is_scored_from_a_column_for_each_variant():
    alleles = dict(rs2736100="AC", rs1077236="AC", rs2157719="TC", rs498872="AG", rs6010620="AG")
    draw, outcomes = random.Random(1), [0, 1] * 50
    calls = {
        name: ["".join(draw.choices(pair, k=2)) for _ in outcomes] for name, pair in alleles.items()
    }
    text = table(outcomes, outcomes, **calls)
    scored = rows_of(oncorisk("score", "glioma-grs5", "-", stdin=text).stdout)
    by_column = evaluate(table(outcomes, [row["relative_risk"] for row in scored]), PLAIN)
    result = evaluate(text, "--outcome y --model glioma-grs5")
    assert (result["n"], result["auc"]) == (100, by_column["auc"])
