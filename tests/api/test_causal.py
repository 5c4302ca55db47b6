"""oncorisk train causal, and what its models do with an unknown predictor."""
import json
import math
import random
import re
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest

from tests.support.causal import edges_of, graph_of, predictors_of, recovery, simulate, train
from tests.support.lists import as_csv, post_list, rows_of
from tests.support.paths import shared
from tests.support.programs import oncorisk
from tests.support.standards import tensors

PLANTED = {"nodule_count", "vessel_count", "years_quit"}
UNCOUNTED = {
    "nodule_count": 5,
    "years_quit": 2,
    "vessel_count": None,
    "nodule_diameter_mm": 16.0,
    "irregularity": 0.6,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("causal")
    oncorisk("simulate", "causal", folder)
    return folder


@pytest.fixture(scope="module")
def nodules(folder):
    files = ["--report", folder / "report.html", "--graph", folder / "graph.dot"]
    return train(folder / "cohort.csv", *files, "--cuts", 0.5, outcome="cancer")


@pytest.fixture
def rows(folder):
    return rows_of((folder / "cohort.csv").read_text())


@pytest.fixture
def learn(tmp_path):
    def learn(rows, *options, folds=0):
        (tmp_path / "table.csv").write_text(as_csv(rows))
        return train(tmp_path / "table.csv", "--folds", folds, *options, outcome="cancer")

    return learn


def only(rows, *names):
    return [{name: row[name] for name in (*names, "cancer")} for row in rows]


def spelled(artefact):
    return {"{from} {marks} {to}".format(**edge) for edge in graph_of(artefact)["edges"]}


def notes(artefact):
    return " ".join(artefact["about"]["notes"])


def score(tmp_path, artefact, inputs):
    (tmp_path / "model.json").write_text(json.dumps(artefact))
    request = json.dumps({"inputs": inputs})
    return json.loads(oncorisk("score", tmp_path / "model.json", "-", stdin=request).stdout)


def test_it_finds_the_planted_graph_in_every_fold(nodules):
    assert predictors_of(nodules) == PLANTED
    assert spelled(nodules) >= {
        "nodule_diameter_mm o-> vessel_count",
        "irregularity o-> vessel_count",
        "vessel_count --> cancer",
        "years_quit o-> cancer",
        "cancer --> nodule_count",
        "bronchitis <-> emphysema",
    }
    chosen = {v["name"]: v.get("folds_chosen") for v in graph_of(nodules)["variables"]}
    assert {name for name, folds in chosen.items() if folds == 10} == PLANTED
    assert nodules["about"]["training"]["performance"]["cross_validated"]["value"] > 0.85


def test_random_graphs_with_hidden_confounders_are_recovered(tmp_path):
    precision, _, blanket_f1 = recovery(tmp_path, range(5))
    assert precision >= 0.9 and blanket_f1 >= 0.8


@pytest.mark.threads
def test_neither_column_order_nor_threads_change_the_artefact(learn, rows):
    names = random.Random(1).sample(list(rows[0]), len(rows[0]))
    plain = learn(rows[:92], "--threads", 1, folds=3)
    shuffled = learn(only(rows[:92], *names), "--threads", 3, folds=3)
    for artefact in (plain, shuffled):
        del artefact["about"]["training"]["data_sha256"]
    assert plain == shuffled


def test_the_names_and_units_of_columns_do_not_change_the_graph(learn, rows):
    backwards = [{name[::-1]: cell for name, cell in row.items()} for row in rows[:150]]
    for row in backwards:
        row["cancer"] = row.pop("recnac")
        row["ytiralugerri"] = 1e6 - 1e4 * float(row["ytiralugerri"])
    renamed = edges_of(learn(backwards, "--ignore", "tcejbus"))
    restored = {frozenset(n if n == "cancer" else n[::-1] for n in edge) for edge in renamed}
    assert restored == edges_of(learn(rows[:150]))


def test_pure_noise_has_no_predictor(tmp_path):
    """The outcome is tested at 0.05, so one table in twenty may show one."""
    tables = (simulate(seed, rows=92, effect=0).save(tmp_path / "noise.csv") for seed in range(20))
    artefacts = [train(table, "--folds", 0) for table in tables]
    empty = [artefact for artefact in artefacts if not predictors_of(artefact)]
    assert len(empty) >= 17
    assert all("No predictor was found" in notes(artefact) for artefact in empty)


def test_shuffled_outcomes_do_no_better_than_chance(learn, rows, tmp_path):
    outcomes = random.Random(1).sample([row["cancer"] for row in rows[:200]], 200)
    shuffled = [{**row, "cancer": outcome} for row, outcome in zip(rows, outcomes)]
    artefact = learn(shuffled, "--report", tmp_path / "report.html", folds=10)
    assert not predictors_of(artefact) and len(edges_of(artefact)) > 15
    assert artefact["about"]["training"]["performance"]["cross_validated"]["value"] < 0.6
    assert "No predictor was found" in (tmp_path / "report.html").read_text()


def test_two_measures_of_one_thing_do_not_cancel_out(learn):
    for draw in map(random.Random, range(5)):
        table = [
            {
                "width": size + draw.gauss(0, 0.15),
                "height": size + draw.gauss(0, 0.15),
                "cancer": size + draw.gauss(0, 1) > 0,
            }
            for size in [draw.gauss(0, 1) for _ in range(92)]
        ]
        assert predictors_of(learn(table, "--penalties", "0.001,0.001,0.001"))


def test_a_category_of_many_values_is_not_overlooked(learn):
    draw, table = random.Random(1), []
    for _ in range(2000):
        clinic = draw.randrange(40)
        row = {"clinic": f"c{clinic}", "reader": f"r{(clinic + draw.randrange(20)) % 40}"}
        table.append(
            {**row, "age": draw.gauss(60, 5), "cancer": draw.random() < 0.3 + clinic / 100}
        )
    assert spelled(learn(table)) == {"cancer o-o clinic", "clinic o-o reader"}


def test_unfit_columns_are_left_out_by_name(learn, rows):
    draw, table = random.Random(1), only(rows, *PLANTED, "lobe")
    numbers = draw.sample(range(len(table)), len(table))
    for index, row in enumerate(table):
        row["PatientID"], row["key"] = draw.randrange(10**7), numbers[index]
        row["scanned"], row["site"] = f"2020-{index % 12 + 1}-{index % 29 + 1}", "A"
        row["marker"] = draw.random() if index % 2 else ""
        row["years_quit_months"] = 12 * int(row["years_quit"])
        row["lobe"] = "lingula" if index < 3 else row["lobe"]
    artefact = learn(table)
    reasons = {
        "PatientID": "identifier",
        "key": "identifier",
        "scanned": "too many values",
        "site": "constant",
        "marker": "missing",
        "years_quit_months": "repeats 'years_quit'",
    }
    left_out = graph_of(artefact)["left_out"]
    assert left_out.keys() == reasons.keys() and predictors_of(artefact) == PLANTED
    assert all(reasons[name] in left_out[name] and name in notes(artefact) for name in reasons)
    assert "treated as missing: lingula" in notes(artefact)


def test_scattered_gaps_cost_only_the_rows_that_the_model_needs(learn, rows, tmp_path):
    draw = random.Random(1)
    table = only(rows, *UNCOUNTED, "spiculation", "texture_1", "sex")
    table = [{name: "" if draw.random() < 0.08 else row[name] for name in row} for row in table]
    artefact = learn(table, "--predictions", tmp_path / "predictions.csv", folds=3)
    complete = [i + 2 for i, row in enumerate(table) if all(map(row.get, [*PLANTED, "cancer"]))]
    assert predictors_of(artefact) == PLANTED and "Missing cells" in notes(artefact)
    assert artefact["about"]["training"]["rows_left_out"] == len(table) - len(complete)
    predictions = rows_of((tmp_path / "predictions.csv").read_text())
    assert [int(row["line"]) for row in predictions] == complete
    scores = [[float(row[k]) for row in predictions] for k in ("probability", "held_out_score")]
    assert np.corrcoef(scores)[0, 1] > 0.9


@pytest.mark.parametrize(
    "options, message",
    [
        (["--ignore", "width"], "'histology' gives the outcome away"),
        ([], "'width' has a unit in its cells"),
        (["--ignore", "histolgy"], "histology"),
        (["--predictors", "site"], "'site': it is constant"),
        (["--predictors", "size"], "line 9, column size"),
        (["--penalties", "0.1,0.2"], "three numbers"),
        (["--alpha", "5"], "between 0 and 1"),
        (["--report", "TABLE"], "would overwrite"),
        (["--graph", "-"], "one place"),
    ],
)
def test_what_cannot_be_trained_on_is_refused_by_name(rows, tmp_path, options, message):
    table, path = only(rows, *PLANTED), tmp_path / "table.csv"
    for index, row in enumerate(table):
        row["histology"], row["site"] = ["benign", "adenocarcinoma"][int(row["cancer"])], "A"
        row["width"] = f"{index / 10} mm"
        row["size"] = "12mm" if index == 7 and "size" in options else index % 31
    path.write_text(as_csv(table))
    options = [path if word == "TABLE" else word for word in options]
    done = oncorisk("train", "causal", path, "--outcome", "cancer", *options, status=1)
    assert message in done.stderr and path.read_text() == as_csv(table)


def test_an_unknown_predictor_is_estimated_by_every_interface(daemon, nodules, rows, tmp_path):
    api, name = daemon.api, nodules["name"]
    api.publish(nodules)
    design = [[1, float(row["nodule_diameter_mm"]), float(row["irregularity"])] for row in rows]
    counts = [float(row["vessel_count"]) for row in rows]
    vessels = round(np.linalg.lstsq(design, counts, rcond=None)[0] @ [1, 16, 0.6])
    probability = api.score(name, {**UNCOUNTED, "vessel_count": vessels})["outputs"]["probability"]
    bounded = api.score(name, {key: UNCOUNTED[key] for key in PLANTED})
    assert (bounded["status"], bounded["outputs"]) == ("bounded", None)
    numbers = [probability, *bounded["bounds"]["probability"]]

    reply = api.score(name, UNCOUNTED)
    stored = api.get(f"/v1/scores/{reply['id']}").expect(200).json
    for result in (reply, stored, score(tmp_path, nodules, UNCOUNTED)):
        assert (result["status"], result["estimates"]) == ("estimated", {"vessel_count": vessels})
        assert [result["outputs"]["probability"], *result["bounds"]["probability"]] == numbers
        assert result["ask"] == ["vessel_count"] and result["warnings"] == reply["warnings"]
    assert [warning["code"] for warning in reply["warnings"]] == ["input_estimated"]
    assert api.post(f"/v1/scores/{reply['id']}/replay").expect(200).json["identical"]

    inferred = api.post(f"/v2/models/{name}/infer", tensors([UNCOUNTED])).expect(200).json
    (listed,) = rows_of(post_list(api, name, as_csv([UNCOUNTED])).expect(200).body)
    for row in (listed, {tensor["name"]: tensor["data"][0] for tensor in inferred["outputs"]}):
        assert row["status"] == "estimated" and "vessel_count is unknown" in row["message"]
        assert [float(row[f"probability{end}"]) for end in ("", "_low", "_high")] == numbers

    risk = api.score(name, UNCOUNTED, {"Accept": "application/fhir+json"})
    assert "by estimate, and in any case between" in risk["prediction"][0]["rationale"]
    assert "vessel_count is unknown" in json.dumps(risk["note"])


def test_a_boolean_or_a_category_is_estimated_as_its_likeliest_value(learn, tmp_path):
    draw, table = random.Random(1), []
    for index in range(600):
        density, edge = draw.gauss(0, 1), draw.choice(["smooth", "rough"])
        kind = min(max(round(1 + density + draw.gauss(0, 0.5)), 0), 2)
        spiked = draw.random() < (0.85 if edge == "rough" else 0.15)
        cancer = draw.random() < 1 / (1 + math.exp(2.5 - 1.5 * kind - 2 * spiked))
        row = {"density": density, "edge": edge if index > 2 else "odd", "spiked": spiked}
        table.append({**row, "kind": ["hazy", "mixed", "dense"][kind], "cancer": cancer})
    artefact, unknown = learn(table), {"kind": None, "spiked": None}
    for density, kind, edge in (-2, "hazy", "rough"), (0, "mixed", "smooth"), (2, "dense", "rough"):
        result = score(tmp_path, artefact, {**unknown, "density": density, "edge": edge})
        assert result["estimates"] == {"kind": kind, "spiked": edge == "rough"}
        assert result["outputs"] == score(tmp_path, artefact, result["estimates"])["outputs"]
    unseen = score(tmp_path, artefact, {**unknown, "density": 0, "edge": "odd"})
    assert unseen["status"] == "bounded"


def test_a_predictor_with_a_rare_category_is_bounded_and_not_estimated(learn, tmp_path):
    draw, table = random.Random(1), []
    for index in range(600):
        density = draw.gauss(0, 1)
        kind = min(max(round(1 + density + draw.gauss(0, 0.5)), 0), 2)
        cancer = draw.random() < 1 / (1 + math.exp(1.5 - 1.5 * kind))
        name = ["hazy", "mixed", "dense"][kind] if index > 2 else "cystic"
        table.append({"density": density, "kind": name, "cancer": cancer})
    artefact = learn(table)
    assert artefact["about"]["training"]["graph"]["estimated_from"] == {"kind": []}
    assert score(tmp_path, artefact, {"kind": None})["status"] == "bounded"


def drawn_edges(path):
    done = subprocess.run(["dot", "-Tjson0", path], capture_output=True, check=True)
    graph = json.loads(done.stdout)
    names = [node["name"] for node in graph["objects"]]
    tails, heads = dict(none="-", odot="o", normal="<"), dict(none="-", odot="o", normal=">")
    return {
        f"{names[e['tail']]} {tails[e['arrowtail']]}-{heads[e['arrowhead']]} {names[e['head']]}"
        for e in graph["edges"]
    }


def boxes(path):
    picture = ElementTree.fromstring(re.search("<svg.*?</svg>", path.read_text(), re.S)[0])
    return {g.findtext("title"): g.find("rect") for g in picture if g.findtext("title")}


def test_the_dot_file_and_the_report_show_the_artefacts_graph(folder, nodules):
    assert drawn_edges(folder / "graph.dot") == spelled(nodules)
    drawn = boxes(folder / "report.html")
    assert drawn.keys() == set().union(*edges_of(nodules))
    assert len({(box.get("x"), box.get("y")) for box in drawn.values()}) == len(drawn)
    page = (folder / "report.html").read_text()
    assert "something hidden causes both" in page and "can and cannot show" in page


def test_a_heading_stays_text(learn, rows, tmp_path):
    odd = '<b>"größe" & größenverhältnis der gefäße'
    table = [{odd: row["vessel_count"], "cancer": row["cancer"]} for row in rows]
    artefact = learn(table, "--report", tmp_path / "r.html", "--graph", tmp_path / "g.dot")
    assert drawn_edges(tmp_path / "g.dot") == spelled(artefact) == {f"cancer o-o {odd}"}
    assert odd in boxes(tmp_path / "r.html") and odd not in (tmp_path / "r.html").read_text()


def test_it_runs_on_real_nodules():
    artefact = train(shared("data/cohorts/uk_nodules_999.csv"), outcome="malignant")
    assert predictors_of(artefact) >= {"diameter", "spiculate"}
    assert artefact["about"]["training"]["performance"]["cross_validated"]["value"] > 0.85
