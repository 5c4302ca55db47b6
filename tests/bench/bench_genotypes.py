"""Genotype files and large artefacts, beside plink2 --score on two threads."""
import json
import random
import statistics
import subprocess
import threading
import time

from tests.bench.figures import Figure, peak_megabytes, seconds
from tests.bench.footprint import ready_ms, resident_megabytes
from tests.support.client import Client
from tests.support.genetics import pathway_model, polygenic, random_variants
from tests.support.genotype_files import vcf, vcf_of
from tests.support.paths import BUILD
from tests.support.programs import Daemon

PEER = "plink2"
ONCORISK = BUILD / "oncorisk"


def save_score(folder, name, variants):
    """As an artefact, and as plink2 takes it."""
    artefact, weights = folder / f"{name}.json", folder / f"{name}.txt"
    artefact.write_text(json.dumps(polygenic(name, variants), separators=(",", ":")))
    weights.write_text("".join(f"{row[0]}\t{row[3]}\t{row[-1]}\n" for row in variants))
    return artefact, weights


def plink2(folder, weights, *source):
    scoring = ["--score", weights, "no-mean-imputation", "cols=scoresums"]
    return ["plink2", *source, *scoring, "--threads", 2, "--out", folder / "plink"]


def check_against_plink2(folder, ours):
    lines = (folder / "plink.sscore").read_text().splitlines()[1:]
    theirs = [float(line.split()[-1]) for line in lines]
    assert len(ours) == len(theirs)
    assert all(abs(a - b) <= 1e-5 * abs(b) for a, b in zip(ours, theirs))


def publish(daemon, artefact):
    daemon.api.connection().close()  # it may have idled out
    reply = daemon.api.post(f"/v1/models/{artefact.stem}/versions", artefact.read_bytes())
    daemon.api.activate(artefact.stem, reply.expect(201).json["version"]).expect(200)


def posting(daemon, model, file, *more, call="score"):
    url, key = f"{daemon.url}/v1/models/{model}/{call}", f"Authorization: Bearer {daemon.key}"
    return ["curl", "-sSf", "--noproxy", "*", "-H", key, "-F", f"genotypes=@{file}", *more, url]


def one_patient(folder, daemon, variants, at_least):
    rng, name = random.Random(1), f"score{len(variants)}"
    artefact, weights = save_score(folder, name, variants)
    publish(daemon, artefact)
    plain, packed = folder / "one.vcf", folder / "one.vcf.gz"
    plain.write_bytes(vcf_of(variants, ([rng.randrange(3)] for _ in variants)))
    subprocess.run(["bcftools", "view", "-Oz", "-o", packed, plain], check=True)
    for file in (plain, packed):
        what, post = f"A {file.name[3:]} of {len(variants):,} variants", posting(daemon, name, file)
        theirs = seconds(plink2(folder, weights, "--vcf", file))
        check_against_plink2(
            folder, [json.loads(subprocess.check_output(post))["outputs"]["score"]]
        )
        yield Figure(f"{what}, posted", seconds(post, 5), "s", PEER, theirs, at_least)
        offline = seconds([ONCORISK, "score", artefact, "--genotypes", file])
        yield Figure(f"{what}, offline", offline, "s", PEER, theirs, at_least=1)


def cohort(folder, variants, samples):
    """Hard calls at random, none of them missing, since plink2 would impute otherwise."""
    rng, stem = random.Random(2), folder / "cohort"
    artefact, weights = save_score(folder, "cohort", variants)
    called = bytes(byte | (byte & 0x55) << 1 for byte in range(256))
    with open(stem.with_suffix(".bed"), "wb") as bed:
        bed.write(b"\x6c\x1b\x01")
        bed.writelines(rng.randbytes(samples // 4).translate(called) for _ in variants)
    lines = (f"{row[1]}\t{row[0]}\t0\t{row[2]}\t{row[3]}\t{row[4]}\n" for row in variants)
    stem.with_suffix(".bim").write_text("".join(lines))
    stem.with_suffix(".fam").write_text("".join(f"F{i} S{i} 0 0 2 -9\n" for i in range(samples)))
    command = [ONCORISK, "score", artefact, "--genotypes", stem.with_suffix(".bed")]
    theirs = seconds(plink2(folder, weights, "--bfile", stem), runs=2 if samples < 10000 else 1)
    rows = subprocess.check_output(command, text=True).splitlines()[1:]
    check_against_plink2(folder, [float(row.split(",")[2]) for row in rows])
    what = f"{samples:,} samples × {len(variants):,} variants from .bed"
    yield Figure(what, seconds(command), "s", PEER, theirs, at_least=4)
    stem.with_suffix(".bed").unlink()


def cohort_vcf(folder, daemon, variants):
    rng, samples = random.Random(3), [f"S{i}" for i in range(1000)]
    artefact, weights = save_score(folder, "cohort", variants)
    publish(daemon, artefact)
    calls = [" ".join(rng.choices(["0|0", "0|1", "1|1"], k=len(samples))) for _ in range(499)]
    header = vcf_of(variants, [], samples)
    records = (
        f"{r[1]} {r[2]} {r[0]} {r[4]} {r[3]} . . . GT {rng.choice(calls)}\n" for r in variants
    )
    text = header + "".join(records).replace(" ", "\t").encode()
    for flag, name, kind in (("--vcf", "many.vcf.gz", "-Oz1"), ("--bcf", "many.bcf", "-Ob1")):
        file, what = folder / name, f"1,000 samples × {len(variants):,} variants from {name[4:]}"
        subprocess.run(["bcftools", "view", kind, "-o", file], input=text, check=True)
        theirs = seconds(plink2(folder, weights, flag, file))
        batch = seconds(posting(daemon, "cohort", file, call="batch"))
        yield Figure(f"{what}, as a batch", batch, "s", PEER, theirs)


def loading(folder, daemon, variants):
    artefact, _ = save_score(folder, "million", variants)
    what, command = f"Loading {len(variants):,} variants", [ONCORISK, "check", artefact]
    yield Figure(what, seconds(command), "s", at_most=1)
    yield Figure(f"{what}, peak memory", peak_megabytes(command), "MB", at_most=100)
    api, waits = Client(daemon.url, daemon.key, checked=False), []
    upload = threading.Thread(target=publish, args=(daemon, artefact))
    upload.start()
    while upload.is_alive():
        start = time.perf_counter()
        api.score("lccm", {"years_quit": 3, "vessel_count": 9, "nodule_count": 2})
        waits.append(1000 * (time.perf_counter() - start))
    yield Figure("A single score while that is uploaded, median", statistics.median(waits), "ms")
    yield Figure("A single score while that is uploaded, slowest", max(waits), "ms", at_most=100)
    yield Figure(
        "The daemon's peak memory, uploading it", resident_megabytes(daemon), "MB", at_most=100
    )
    yield Figure("The daemon's start with it active", ready_ms(daemon), "ms", at_most=1000)
    yield Figure("The daemon's peak memory then", resident_megabytes(daemon), "MB", at_most=100)


def whole_genome(folder):
    file = folder / "genome.vcf"
    record = "{}\t{}\t.\tA\tG\t50\tPASS\tDP=31;MQ=60;QD=20.1\tGT:AD:DP:GQ\t0/1:15,16:31:99\n"
    for count in (500_000, 5_000_000):
        with open(file, "w") as text:
            text.write(vcf([]).decode())
            text.writelines(record.format(1 + i * 22 // count, 1 + i * 9) for i in range(count))
        command = [ONCORISK, "score", "glioma-grs5", "--genotypes", file]
        yield Figure(f"A VCF of {count:,} records", seconds(command), "s")
        yield Figure(
            f"A VCF of {count:,} records, peak memory", peak_megabytes(command), "MB", at_most=25
        )
    file.unlink()


def pathways(folder, daemon):
    model = pathway_model(variants=300_000, genes=20_000, pathways=4700, components=10, seed=3)
    artefact, file = folder / "pathway.json", folder / "pathway.vcf"
    artefact.write_text(json.dumps(model, separators=(",", ":")))
    file.write_bytes(vcf_of(model["variants"], ([i % 3] for i in range(300_000))))
    what = "300,000 SNPs in 3 × 4,700 pathways"
    yield Figure(f"{what}, loading", seconds([ONCORISK, "check", artefact]), "s", at_most=1)
    publish(daemon, artefact)
    request = json.dumps({"inputs": model["checks"][0]["inputs"]})
    post = posting(daemon, "pathway", file, "--form-string", f"request={request}")
    yield Figure(f"{what}, a posted VCF", seconds(post), "s")


def run(folder):
    variants = random_variants(1_000_000, seed=1)
    with Daemon(folder) as daemon:
        for step, at_least in ((10, 2), (1, 3)):
            yield from one_patient(folder, daemon, variants[:600_000:step], at_least)
        yield from cohort_vcf(folder, daemon, variants[::20])
        yield from pathways(folder, daemon)
    with Daemon(folder / "fresh") as daemon:
        yield from loading(folder, daemon, variants)
    for samples in (5000, 50_000):
        yield from cohort(folder, variants[::5], samples)
    yield from whole_genome(folder)
