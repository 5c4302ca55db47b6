"""Genetic artefacts whose answers are worked out apart from the engine, and files of genotypes."""
import math
import random

COLUMNS = ["id", "chromosome", "GRCh37", "effect", "other", "reference", "frequency"]
SCORE_G = [
    ["rs1", "1", 1000, "A", "G", "G", 0.25, 0.2],
    ["rs2", "2", 2000, "A", "T", "T", 0.10, 0.5],
    ["rs3", "3", 3000, "C", "T", "C", 0.50, -0.3],
    ["rs4", "4", 4000, "G", "A", "A", 0.40, 0.1],
]
BASE = {"rs1": "AG", "rs2": "TT", "rs3": "CC", "rs4": "GG"}  # scores -0.2 on SCORE_G
SETS = ["overall", "adenocarcinoma", "squamous"]
CLASSES = ["adenocarcinoma", "squamous", "other"]


def polygenic(name="g", variants=SCORE_G, inputs=None, check_inputs=None, **genetics):
    """Each row is COLUMNS and then a weight."""
    at_zero = sum(row[-1][0] for row in variants if isinstance(row[-1], list))
    return {
        "format": 1,
        "name": name,
        "kind": "linear",
        "inputs": inputs or {},
        "terms": [{"name": "genotypes", "value": "sum.weight", "weight": 1}],
        "outputs": {"score": {"type": "index", "meaning": "A made-up score."}},
        "checks": [{"inputs": check_inputs or {}, "copies": [0], "outputs": {"score": at_zero}}],
        "genetics": {"missing": "impute", "columns": COLUMNS, "weights": ["weight"], **genetics},
        "variants": variants,
    }


def random_variants(count, seed, weights=1):
    rng = random.Random(seed)
    rows = []
    for i in range(count):
        effect, other = rng.choice(["AG", "GA", "CT", "TC", "AC", "CA", "GT", "TG"])
        place = [str(1 + i * 22 // count), 1000 + 700 * i % 200_000_000]
        alleles = [effect, other, rng.choice([effect, other]), round(rng.uniform(0.05, 0.95), 3)]
        numbers = [round(rng.gauss(0, 0.05), 6) for _ in range(weights)]
        rows.append([f"rs{900_000_001 + 7 * i}", *place, *alleles, *numbers])
    return rows


def rows_by_name(artefact):
    names = artefact["genetics"]["columns"] + artefact["genetics"]["weights"]
    return [dict(zip(names, row)) for row in artefact["variants"]]


def genotypes_of(artefact, copies):
    """A count of None is left out."""
    pairs = zip(rows_by_name(artefact), copies)
    return {
        row["id"]: row["effect"] * n + row["other"] * (2 - n) for row, n in pairs if n is not None
    }


def pathway_steps(artefact, inputs, copies):
    """The paper's steps one by one. Returns the outputs, and each pathway's part of each logit."""
    variants = rows_by_name(artefact)
    genes = [
        sum(copies[v] * variants[v][of] for v in members) for _, of, members in artefact["genes"]
    ]
    fitted = artefact["genetics"]["components"]
    components = {of: [0] * len(rows) for of, rows in fitted.items()}
    parts = {}
    for name, of, members, centre, alone, crossed in artefact["pathways"]:
        effect = sum(genes[g] for g in members) - centre
        part = parts.setdefault(name, [0, 0, 0])
        for feature, value in ((alone, effect), (crossed, effect * inputs["pack_years"])):
            for c, loading in enumerate(feature[2] if feature else []):
                projected = loading * (value - feature[0]) / feature[1]
                components[of][c] += projected
                for k in range(3):
                    part[k] += projected * fitted[of][c][k]
    clinical = [eval(term["value"], {}, inputs) for term in artefact["terms"]]
    odds = [
        math.exp(
            artefact["intercept"][k]
            + sum(x * term["weight"][k] for x, term in zip(clinical, artefact["terms"]))
            + sum(x * row[k] for of in fitted for x, row in zip(components[of], fitted[of]))
        )
        for k in range(3)
    ]
    chances = [each / (1 + sum(odds)) for each in odds]
    outputs = {f"p_{name}": chance for name, chance in zip(artefact["classes"], chances)}
    outputs["score"] = sum(a * p for a, p in zip(artefact["combination"], chances))
    return outputs, parts


def pathway_model(variants, genes, pathways, components, seed, name="pathway"):
    rng = random.Random(seed)
    rows = random_variants(variants, seed, weights=3)
    per_pathway = min(max(genes // 4, 2), 80)
    spread = math.sqrt(per_pathway * variants / genes) * 0.05

    def numbers(count, size):
        return [round(rng.gauss(0, size), 4) for _ in range(count)]

    def feature(scale):
        mean, deviation = (round(x * scale, 4) for x in (rng.gauss(0, 0.2), rng.uniform(1, 2)))
        return [mean, deviation, numbers(components, 1 / math.sqrt(pathways))]

    meaning = "The chance of {} lung cancer in the training sample's mix of cases and controls."
    artefact = {
        "format": 1,
        "name": name,
        "kind": "multinomial",
        "inputs": {
            "age": {"type": "number", "min": 18, "max": 110},
            "sex": {"type": "category", "values": ["female", "male"]},
            "pack_years": {"type": "number", "min": 0, "max": 400},
        },
        "classes": CLASSES,
        "reference": "none",
        "combination": [1, 0.8, 0.6],
        "intercept": [-1.8, -2.6, -2.2],
        "terms": [
            {"name": "age", "value": "age - 60", "weight": [0.01, 0.04, 0.02]},
            {"name": "sex", "value": "sex == 'female'", "weight": [0.4, -0.6, 0.1]},
            {"name": "pack_years", "value": "pack_years", "weight": [0.02, 0.04, 0.03]},
        ],
        "outputs": {
            "score": {
                "type": "index",
                "primary": True,
                "meaning": "A weighted sum of the chances.",
            },
            **{
                f"p_{kind}": {
                    "type": "case_control_score",
                    "value": f"probability.{kind}",
                    "meaning": meaning.format(kind),
                }
                for kind in CLASSES
            },
        },
        "genetics": {
            "missing": "impute",
            "columns": COLUMNS,
            "weights": SETS,
            "interaction": "pack_years",
            "components": {of: [numbers(3, 0.2) for _ in range(components)] for of in SETS},
        },
        "variants": rows,
        "genes": [
            [f"GENE{g}", of, list(range(g * variants // genes, (g + 1) * variants // genes))]
            for of in SETS
            for g in range(genes)
        ],
        "pathways": [
            [
                f"Pathway {p}",
                of,
                sorted(s * genes + g for g in rng.sample(range(genes), per_pathway)),
            ]
            + [numbers(1, 0.02)[0], feature(spread), feature(30 * spread) if p % 5 else None]
            for s, of in enumerate(SETS)
            for p in range(pathways)
        ],
    }
    inputs = {"age": 62, "sex": "female", "pack_years": 35}
    outputs, _ = pathway_steps(artefact, inputs, [i % 3 for i in range(variants)])
    artefact["checks"] = [{"inputs": inputs, "copies": [0, 1, 2], "outputs": outputs}]
    return artefact
