"""Writes a target's first inputs: python3 -m tests.fuzz.seeds TARGET FOLDER."""
import gzip
import json
import sys
from pathlib import Path

from tests.support import standards as fhir
from tests.support.artefacts import small_logistic
from tests.support.genetics import pathway_model, polygenic
from tests.support.genotype_files import vcf
from tests.support.paths import BUILD


def expression():
    return [
        "1 + 2 * x - 4 / n",
        "-x^2 + 2^x^2 + (x + 1)^-0.5",
        "min(x, 5, n) + max(x, 1) + abs(-x) + floor(x / 0.7)",
        "log(exp(x)) + sqrt(n) + logistic(x) * normal_cdf(x)",
        "x >= 3 and not n > 3 or false or x <= n and true",
        "(colour == 'green') + (colour != 'red') + (colour < 'blue')",
        "if(x < 0, steps(x), curve(n)) * twice(next)",
        "if(given(x), x * x - n * x, 1e-3)",
        "repeat(i, 1, 5, total, 0, total + i * x)",
    ]


def artefact():
    shipped = [json.loads(path.read_text()) for path in (BUILD / "models").glob("*.json")]
    made = [small_logistic(), polygenic(), pathway_model(6, 3, 2, 1, seed=1)]
    return [model for model in shipped + made if len(json.dumps(model)) < 16000]


def table():
    plain = "subject,years_quit,vessel_count,nodule_count\na,3,9,2\nb,,9,NA\nc,2.5,x,1\n"
    return [
        plain,
        gzip.compress(plain.encode()),
        '\ufeffsep=;\r\nList;;;\r\nid;Years quit;vessel_count;nodule_count\r\n"a""";3,5;9;2\r\n',
        '# a note\nprobe\ts1\ts2\np1\t1,234.5\t-2e3\n\n"p\n2"\t?\t1 000\n',
        "name|caf\xe9\n\x93a\x94|1\n".encode("latin-1"),
        '{"subject":"a","inputs":{"years_quit":3,"vessel_count":9,"nodule_count":null}}\n'
        '{"years_quit":"3","vessel_count":9,"nodule_count":2,"other":[true]}\n',
        '!Series_title\t"t"\n!Sample_geo_accession\t"A"\t"B"\n!Sample_channel_count\t"2"\t"2"\n'
        '!Sample_characteristics_ch1\t"age: 3"\t"sex: F"\n!series_matrix_table_begin\n'
        '"ID_REF"\t"A"\t"B"\n"p"\t1\tnull\n!series_matrix_table_end\n',
    ]


def fhir_bundles():
    period = {"start": "2001-02", "end": "2020-02-29T10:00:00.5+01:00"}
    parts = [fhir.quantity("8663-7", 10, "/d"), fhir.pack_years(30)]
    others = [
        fhir.smoking("current", "2020"),
        fhir.smoking("never", "2024-03-01T10:00:00Z"),
        fhir.observation("72166-2", effectivePeriod=period, component=parts),
        fhir.observation("401201003", valueRange={"low": {"value": 1}, "high": {"value": 30}}),
        fhir.observation("8663-7", valueQuantity={"value": 5, "comparator": "<", "code": "/d"}),
        fhir.quantity("8302-2", 70, "[in_i]"),
        fhir.quantity("29463-7", 80, "kg"),
        fhir.observation("age", system="urn:oncorisk:input", valueInteger=60),
        fhir.condition("C34.1", fhir.ICD_10, onsetDateTime="2019", abatementDateTime="2021-01"),
        fhir.relative("FTH", onsetAge={"value": 55, "code": "a"}),
    ]
    return [
        fhir.bundle(*fhir.smoker_resources()),
        fhir.bundle(fhir.patient(deceasedDateTime="2025"), fhir.bundle(*others[5:7])),
        *(fhir.bundle(fhir.patient(), others[0], other) for other in others),
    ]


def genotypes():
    model = json.loads((BUILD / "models/glioma-grs5.json").read_text())
    variants = [dict(zip(model["genetics"]["columns"], row)) for row in model["variants"]]
    layouts = {
        "# build 37\n# rsid\tchromosome\tposition\tgenotype": "{id}\t{at}\t{effect}{other}",
        "rsid\tchromosome\tposition\tallele1\tallele2": "{id}\t{at}\t{effect}\t0",
        "RSID,CHROMOSOME,POSITION,RESULT": '"{id}","chr{chromosome}","{GRCh37}","--"\r',
        vcf([], ["a", "b"]).decode(): "{at}\t{id}\t{other}\t{effect}\t.\tPASS\t.\tGT\t0/1\t1|.",
        vcf([], meta=["##contig=<ID=5,length=180915260>"]).decode(): "{at}\t.\t{other}\t"
        "{effect},<DEL>,AT\t.\t.\tEND=9\tGT:DS:FT\t1/3:0.9,0,1:PASS",
        vcf([]).decode(): "{chromosome}\t9\t.\tA\t<*>\t.\t.\tEND={GRCh37}\tGT:DP\t0/0:9\n"
        "{at}\t.\t{other}C\t{effect}G,{other}\t.\t.\t.\tGT\t0/1",
    }
    places = [{"at": "{chromosome}\t{GRCh37}".format(**variant), **variant} for variant in variants]
    return [
        "\n".join([header.rstrip(), *(row.format(**place) for place in places[:3]), ""])
        for header, row in layouts.items()
    ]


def scoring_file():
    header = "#format_version=2.0\n#pgs_id=PGS0\n#genome_build=GRCh37\n#variants_number=2\n"
    tables = [
        "rsID chr_name chr_position effect_allele other_allele effect_weight is_dominant "
        "is_recessive allelefrequency_effect\nrs1 1 10 A G 0.2 True False 0.25\n"
        "rs2 X 20 AT A -1e-3 False True 0.5\n",
        "#HmPOS_build=GRCh38\n#weight_type=OR\nrsID effect_allele effect_weight hm_rsID hm_chr "
        "hm_pos hm_inferOtherAllele\nrs1 A 1.2 rs1 1 11 G/T\nrs2 C 0.9  2 21 \n",
        "chr_name chr_position effect_allele other_allele dosage_0_weight dosage_1_weight "
        "dosage_2_weight is_haplotype allelefrequency_effect_European\n"
        "1 10 A G -0.1 0.3 0.35 False 0.1\n1 10 A G 0 1 2 False \n",
    ]
    return [header + table.replace(" ", "\t") for table in tables]


SEEDS = {
    "expression": expression,
    "artefact": artefact,
    "table": table,
    "fhir": fhir_bundles,
    "genotypes": genotypes,
    "scoring_file": scoring_file,
}

if __name__ == "__main__":
    target, folder = sys.argv[1], Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[target]()):
        text = json.dumps(seed) if isinstance(seed, dict) else seed
        (folder / f"seed-{number}").write_bytes(text.encode() if isinstance(text, str) else text)
