"""For each row of docs/limits.md, a request or a command that is as large as it is asked to be."""
import contextlib
import functools
import gzip
import http.client
import itertools
import json
import random
from types import SimpleNamespace

from tests.support import standards as fhir
from tests.support.artefacts import NODULE, constant
from tests.support.genetics import pathway_model, polygenic, random_variants
from tests.support.genotype_files import BASE_RECORDS, form, post_file, vcf
from tests.support.limits import trial
from tests.support.lists import post_list
from tests.support.omics import Study
from tests.support.programs import wait_until
from tests.support.tour import SCREENING
from tests.support.wire import BODY, head, need_descriptors, read_reply, send

HEADER = "years_quit,vessel_count,nodule_count"
CSV = {"Content-Type": "text/csv"}


def names(count, prefix="x"):
    return [f"{prefix}{i}" for i in range(count)]


def repeated(piece, count):
    """In pieces of about a megabyte."""
    step = (1 << 20) // len(piece) + 1
    return itertools.chain(itertools.repeat(piece * step, count // step), [piece * (count % step)])


def worst_of_waiting(daemon, count, workers, target, body_of):
    """The disk is held, so nothing finishes until all have arrived."""
    need_descriptors(2 * count + 500)
    daemon.faults.hold_syncs = 1
    with contextlib.ExitStack() as stack:
        waiting = []
        for number in range(count):
            body = json.dumps(body_of(number)).encode()
            request = head(daemon, f"Content-Length: {len(body)}", target=target) + body
            waiting.append(stack.enter_context(send(daemon, request)))
            if len(waiting) == workers:
                wait_until(lambda: daemon.gauge("audit_queue_length") == workers)
        wait_until(lambda: daemon.gauge("connections") > count)
        for _ in range(3):  # turns of the event loop, in which it reads the last of them
            daemon.api.get("/healthz")
        daemon.faults.hold_syncs = 0
        return max(map(read_reply, waiting), key=lambda reply: reply.status)


@trial("Reads and changes in progress or waiting", long=True)
def quick_jobs(daemon, count):
    return worst_of_waiting(
        daemon, count, 4, "/v1/keys", lambda _: {"client": "c", "roles": ["score"]}
    )


@trial("Uploads, batches and other long jobs in progress or waiting")
def slow_jobs(daemon, count):
    target = "/v1/models/flat/versions"
    return worst_of_waiting(daemon, count, 2, target, lambda n: constant("flat", count + n / 100))


@trial("Request line and headers")
def long_head(daemon, size):
    usual = [f"Content-Length: {len(BODY)}", *(f"{name}: 1" for name in names(25))]
    request = head(daemon, *usual, "Pad: " + "x" * (size - len(head(daemon, *usual, "Pad: "))))
    return read_reply(send(daemon, request + BODY))


def assess(daemon, **members):
    return daemon.api.post("/fhir/$assess?model=uspstf-2021", fhir.bundle(fhir.patient()) | members)


@trial("Depth of JSON")
def deep_json(daemon, depth):
    return assess(daemon, deep=json.loads("[" * (depth - 1) + "]" * (depth - 1)))


@trial("Members of an object in FHIR, CDS Hooks or inference")
def wide_json(daemon, count):
    return assess(daemon, wide=dict.fromkeys(names(count)))


@trial("Bytes of a FHIR resource's id")
def long_id(daemon, size):
    return assess(daemon, entry=[{"resource": fhir.patient(id="x" * size)}])


@trial("Items of CDS Hooks feedback")
def feedback(daemon, count):
    (card,) = daemon.api.post(SCREENING, fhir.hook(*fhir.smoker_resources())).json["cards"]
    item = {
        "card": card["uuid"],
        "outcome": "overridden",
        "outcomeTimestamp": "2027-01-01T09:30:00Z",
    }
    return daemon.api.post(f"{SCREENING}/feedback", {"feedback": [item] * count})


@trial("Rows of an inference request", long=True, memory_mib=600, seconds=60)
def inference(daemon, count):
    return daemon.api.post("/v2/models/lccm/infer", fhir.tensors([NODULE] * count))


for what, attempt in {
    "Bytes of a `subject` or `user`": lambda api, n: api.try_score("lccm", NODULE, user="x" * n),
    "Bytes of an `Idempotency-Key`": lambda api, n: api.try_score(
        "lccm", NODULE, {"Idempotency-Key": "x" * n}
    ),
    "Bytes of a client's name": lambda api, n: api.post(
        "/v1/keys", {"client": "x" * n, "roles": ["score"]}
    ),
    "Bytes of a withdrawal's reason": lambda api, n: api.withdraw(
        "lccm" if n % 2 else "mayo", 1, "x" * n, breaking=True
    ),
    "Entries in a page of the audit log": lambda api, n: api.get(f"/v1/audit?limit={n}"),
    "Results in a page of a search": lambda api, n: api.post("/v1/scores/search", {"limit": n}),
    "Bytes of a list's row": lambda api, n: post_list(
        api, "lccm", f"{HEADER},note\n" + "3,9,2,".ljust(n, "x") + "\n"
    ),
    "Cells of a row": lambda api, n: post_list(
        api, "lccm", f"{HEADER}\n3,9,2\n3,9,2" + "," * (n - 4) + ",x\n"
    ),
    "Columns of a preview": lambda api, n: api.post(
        "/v1/models/lccm/batch/preview", ",".join(names(n)).encode() + b"\n" + b"1," * n, CSV
    ),
}.items():
    trial(what)(lambda daemon, size, attempt=attempt: attempt(daemon.api, size))


def post_packed_list(daemon, line, count, last=b""):
    """A gzip file of many members. The reply can be gigabytes, so only its start is read."""
    members = map(
        functools.cache(gzip.compress), [f"{HEADER}\n".encode(), *repeated(line, count), last]
    )
    body = b"".join(members)
    lines = ["Content-Type: text/csv", f"Content-Length: {len(body)}"]
    with send(daemon, head(daemon, *lines, target="/v1/models/lccm/batch") + body) as connection:
        connection.settimeout(3600)
        response = http.client.HTTPResponse(connection)
        response.begin()
        return SimpleNamespace(status=response.status, body=response.read(1000))


@trial("Rows of a batch", long=True, seconds=400)
def batch_rows(daemon, count):
    return post_packed_list(daemon, b"3,9,2\n", count)


@trial("Bytes of a batch, unzipped", long=True, seconds=200)
def batch_bytes(daemon, size):
    lines, rest = divmod(size - len(HEADER) - 1, 1 << 16)
    return post_packed_list(daemon, b"3,9,2\n".rjust(1 << 16), lines, b" " * rest)


@trial("Rows of a list of outcomes", long=True)
def outcomes(daemon, count):
    body = itertools.chain([b"id,event,date\n"], repeated(b"1-0,,\n", count))
    return daemon.api.post("/v1/outcomes", body, CSV)


def evaluate(daemon, rows, query=""):
    body = itertools.chain([f"{HEADER},cancer,site\n".encode()], rows)
    return daemon.api.post(f"/v1/models/lccm/evaluate?outcome=cancer&{query}", body, CSV)


def cohort(sites=1):
    return (f"{i % 9},{i % 7},2,{i % 2},s{i // 20}\n".encode() for i in range(20 * sites))


@trial("Rows of a validation by the daemon", long=True, memory_mib=1500, seconds=120)
def validation_rows(daemon, count):
    return evaluate(daemon, itertools.chain(cohort(), repeated(b"3,9,2,1,s\n", count - 20)))


@trial("Subgroups of a validation")
def subgroups(daemon, count):
    return evaluate(daemon, cohort(count), "by=site")


@trial("Cuts of a validation")
def cuts(daemon, count):
    return evaluate(daemon, cohort(), "cuts=" + ",".join(str(i / 50) for i in range(1, count + 1)))


@trial("Bootstrap replicates")
def replicates(daemon, count):
    return evaluate(daemon, cohort(), f"bootstrap={count}")


@trial("Rows times replicates, by the daemon", long=True, seconds=300)
def draws(daemon, count):
    rows = itertools.chain(cohort(), repeated(b"3,9,2,1,s\n", -(-count // 100_000) - 20))
    return evaluate(daemon, rows, "bootstrap=100000")


@trial("Results of a model under monitoring", long=True, memory_mib=2500, seconds=600)
def monitored(daemon, count):
    """It is tried twice on one daemon, and tops up the results each time."""
    made = getattr(daemon, "results_made", 0)
    assert post_packed_list(daemon, b"3,9,2\n", count - made).status == 200
    daemon.results_made = count
    return daemon.api.get("/v1/models/lccm/monitoring")


def with_score_g(daemon):
    daemon.api.publish(polygenic())
    return daemon.api


@trial("A form's `request` part")
def request_part(daemon, size):
    parts = [("genotypes", vcf()), ("request", b"{}".ljust(size))]
    return with_score_g(daemon).post("/v1/models/g/score", *form(parts))


def post_part(daemon, target, parts, size, pieces):
    """Sends a form whose last part goes on with `size` more bytes, in `pieces`."""
    body, headers = form(parts)
    end = body.rindex(b"\r\n--")
    headers["Content-Length"] = len(body) + size
    return daemon.api.post(target, itertools.chain([body[:end]], pieces, [body[end:]]), headers)


@trial("A form's `covariates` part", long=True, seconds=120)
def covariates_part(daemon, size):
    with_score_g(daemon)
    parts = [("genotypes", vcf()), ("covariates", b"subject\nP1\n")]
    rest = size - len(parts[-1][1])
    blanks = [*repeated(b" " * 1023 + b"\n", rest // 1024), b" " * (rest % 1024)]
    return post_part(daemon, "/v1/models/g/batch", parts, rest, blanks)


def long_record(size):
    return b"9\t9\t.\tA\tG\t.\t.\t".ljust(size - 8, b"x") + b"\tGT\t0/0\n"


@trial("A form's `genotypes` part", long=True, seconds=300)
def genotypes_part(daemon, size):
    with_score_g(daemon)
    rest = size - len(vcf())
    records = [*repeated(long_record(1024), rest // 1024 - 1), long_record(1024 + rest % 1024)]
    return post_part(daemon, "/v1/models/g/score", [("genotypes", vcf())], rest, records)


@trial("Memory for a batch's genotypes", long=True, memory_mib=2300, seconds=300)
def batch_genotypes(daemon, size):
    """A dosage takes two bytes, in the file as in memory."""
    people = 50_000
    variants = random_variants(size // (2 * people), 1)
    daemon.api.publish(polygenic(variants=variants))
    dosages = b"\t0.5" + b"\t0" * (people - 1) + b"\n"
    sites = [f"{c} {p} {i} {a} {b} . . . DS".replace(" ", "\t") for i, c, p, a, b, *_ in variants]
    records = (site.encode() + dosages for site in sites)
    length = sum(map(len, sites)) + len(sites) * len(dosages)
    parts = [("genotypes", vcf([], names(people)))]
    return post_part(daemon, "/v1/models/g/batch", parts, length, records)


@trial("Indels and blocks within 100 bases of a model's variants, beyond 256 for each", long=True)
def crowded(daemon, count):
    return post_file(
        with_score_g(daemon), "g", vcf(BASE_RECORDS + ["1 990 . AT A . . . GT 0/0"] * count)
    )


@trial("Unpacked genotypes, beyond 300 times the upload", long=True)
def unpacked(daemon, size):
    line = long_record(1 << 20)
    packed = gzip.compress(line)
    lines = size // (len(line) - 300 * len(packed))
    return post_file(with_score_g(daemon), "g", gzip.compress(vcf()) + packed * lines)


@trial("Bytes of a line of genotypes", long=True, memory_mib=300)
def genotype_line(daemon, size):
    line = "9 9 . A G . . {} GT 0/0"
    filled = line.format("x" * (size - len(line) + 2))
    return post_file(with_score_g(daemon), "g", vcf([*BASE_RECORDS, filled]))


@trial("Alleles at a site")
def alleles(daemon, count):
    spellings = itertools.islice(itertools.product("ACGT", repeat=8), count - 1)
    line = f"9 9 . A {','.join(map(''.join, spellings))} . . . GT 0/{count - 1}"
    return post_file(with_score_g(daemon), "g", vcf([*BASE_RECORDS, line]))


@trial("Samples of a file", long=True, memory_mib=1000, seconds=60)
def samples(daemon, count):
    records = [record + " 0/0" * (count - 1) for record in BASE_RECORDS]
    return post_file(with_score_g(daemon), "g", vcf(records, names(count)), sample="x0")


NUMBER = {"type": "number", "min": 0, "max": 1}
OUTPUT = {"type": "index", "meaning": "Made up."}


def model(value="x", **members):
    """Its check passes whatever the value."""
    check = {"inputs": {"x": 1}, "outputs": {"y": 0}, "tolerance": 1e300}
    outputs = {"y": OUTPUT | {"value": value, "primary": True}} | members.pop("outputs", {})
    inputs = {"x": NUMBER} | members.pop("inputs", {})
    checks = [check] * members.pop("checks", 1)
    return constant("m", 0) | {"inputs": inputs, "outputs": outputs, "checks": checks} | members


def with_classes(count):
    classes = {"classes": names(count), "reference": "none", "combination": [1] * count}
    return model(kind="multinomial", intercept=[0] * count, **classes)


def with_covariance(rows):
    """Each class has a row for its intercept and one for each term."""
    classes = next(count for count in range(2, 17) if rows % count == 0)
    terms = [{"name": t, "value": "x", "weight": [0] * classes} for t in names(rows // classes - 1)]
    return with_classes(classes) | {
        "terms": terms,
        "covariance": [[0] * i + [1] for i in range(rows)],
    }


def with_weights(count):
    artefact = polygenic(variants=random_variants(3, 1, weights=count))
    artefact["genetics"]["weights"] = ["weight", *names(count - 1)]
    return artefact


def with_genes(count):
    artefact = pathway_model(8, 4, 2, 2, seed=1)
    name, *rest = artefact["genes"][0]
    artefact["genes"] += [[other, *rest] for other in names(count - len(artefact["genes"]), name)]
    return artefact


ARTEFACTS = {
    "Bytes of a model's name": lambda n: model(name="x" * n),
    "JSON values, apart from variants, genes and pathways": lambda n: model(about={"n": [0] * n}),
    "Inputs": lambda n: model(inputs=dict.fromkeys(names(n - 1), NUMBER)),
    "Values of a category": lambda n: model(inputs={"c": {"type": "category", "values": names(n)}}),
    "Aliases of an input": lambda n: model(
        inputs={"x": NUMBER | {"aliases": dict.fromkeys(names(n), 1)}}
    ),
    "Terms": lambda n: model(terms=[{"name": t, "value": "x", "weight": 1} for t in names(n)]),
    "Outputs": lambda n: model(outputs=dict.fromkeys(names(n - 1), OUTPUT | {"value": "x"})),
    "Classes": with_classes,
    "Rows of a multinomial covariance": with_covariance,
    "Rules of each kind": lambda n: model(
        warnings=[{"when": "x > 0", "code": code, "detail": "Made up."} for code in names(n)]
    ),
    "Checks": lambda n: model(checks=n),
    "Knots of a spline": lambda n: model(
        "s(x)", tables={"s": {"slope": 1, "knots": list(range(n)), "weights": [1] * n}}
    ),
    "Parameters of a function": lambda n: model(
        f"f({','.join('x' * n)})", definitions={f"f({','.join(names(n))})": f"x{n - 1}"}
    ),
    "Depth of an expression": lambda n: model("(" * (n - 1) + "x" + ")" * (n - 1)),
    "Either end of a `repeat`": lambda n: model(f"repeat(i, 1, {n}, sum, 0, sum + x)"),
    "Operations, with functions and repeats expanded": lambda n: model(
        f"repeat(i, 1, {n // 1000}, a, x, repeat(j, 1, 1000, b, a, b + x))"
    ),
    "Weights of a variant": with_weights,
    "Variants, where a missing one is bounded": lambda n: polygenic(
        variants=random_variants(n, 1), missing="bound"
    ),
    "Components of a pathway model": lambda n: pathway_model(8, 4, 2, n, seed=1),
}
for what, make in ARTEFACTS.items():
    trial(what)(lambda daemon, size, make=make: daemon.api.upload(make(size)))


@trial("Pathways", long=True, memory_mib=400)
def pathways(daemon, count):
    artefact = pathway_model(8, 4, count, 1, seed=1)
    artefact["checks"][0]["tolerance"] = 1e300
    return daemon.api.upload(artefact | {"pathways": artefact["pathways"][:count]})


@trial("Genes", long=True, memory_mib=600)
def genes(daemon, count):
    return daemon.api.upload(with_genes(count))


@trial("Variants, where a missing one is imputed", long=True, memory_mib=3000, seconds=300)
def imputed_variants(daemon, count):
    artefact = polygenic(variants=[[0]], columns=["id", "effect", "other", "frequency"])
    start, _, end = json.dumps(artefact).encode().rpartition(b"[0]")
    rows = b",".join(b'["rs%d","A","G",0.5,1]' % (i + 1) for i in range(count))
    return daemon.api.post("/v1/models/g/versions", start + rows + end)


def training(daemon, trainer, columns, rows, *options):
    """`columns` gives each name a function of a row's number and a source of chance."""
    chance, path = random.Random(1), daemon.data.parent / "cohort.csv"
    cells = ([draw(i, chance) for draw in columns.values()] for i in range(rows))
    lines = (",".join(map(str, [*row, chance.randrange(2)])) for row in cells)
    path.write_text("\n".join([",".join([*columns, "y"]), *lines]))
    chosen = ["--outcome", "y", "--predictors", ",".join(columns), "--folds", 0]
    return ["train", trainer, path, *chosen, *options, "-o", path.with_suffix(".json")]


def noise(count):
    return dict.fromkeys(names(count), lambda _, chance: round(chance.random(), 3))


@trial("Terms of a trained model", memory_mib=400)
def trained_terms(daemon, count):
    return training(daemon, "logistic", noise(count), 1500)


@trial("Values of a predictor that is a category", memory_mib=400)
def levels(daemon, count):
    return training(daemon, "logistic", {"site": lambda i, _: f"s{i % count}"}, 2000)


@trial("Variables of a causal graph", long=True, memory_mib=600, seconds=120)
def causal_variables(daemon, count):
    fixed = ["--penalties", "0.3,0.3,0.3", "--alpha", 0.01]
    return training(daemon, "causal", noise(count - 1), 300, *fixed)


@trial("Terms of a causal graph", long=True, memory_mib=1500, seconds=300)
def causal_terms(daemon, count):
    """A category of 11 values is 10 terms, and the outcome is one."""
    categories = dict.fromkeys(names(149, "c"), lambda _, chance: f"v{chance.randrange(11)}")
    fixed = ["--penalties", "0.6,0.6,0.6", "--alpha", 0.01]
    return training(daemon, "causal", categories | noise(count - 1491), 600, *fixed)


@trial("Rows times terms of a causal graph", long=True, memory_mib=1500, seconds=300)
def causal_cells(daemon, count):
    categories = dict.fromkeys(names(9, "c"), lambda _, chance: f"v{chance.randrange(11)}")
    fixed = ["--penalties", "0.6,0.6,0.6", "--alpha", 0.01]
    return training(daemon, "causal", categories | noise(9), -(-count // 100), *fixed)


@trial("Batches of an expression study", memory_mib=400)
def expression_batches(daemon, count):
    study = Study.simulate("prognostic", daemon.data.parent / f"study{count}", "--features", 300)
    turns = {}

    def next_batch(row):
        return {"batch": f"b{next(turns.setdefault(row['tissue'], itertools.count())) % count}"}

    study.edit("samples.csv", next_batch)
    return study.arguments("--folds", 0)
