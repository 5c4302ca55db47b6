"""Genotypes in the forms that labs deliver, and the calls that post them."""
import io
import json
import struct
import uuid
import zipfile
import zlib
from urllib.parse import urlencode

COLUMNS = "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT".split()
BASE_RECORDS = [  # the base patient of SCORE_G
    "1 1000 rs1 G A . PASS . GT 0/1",
    "2 2000 rs2 T A . PASS . GT 0/0",
    "3 3000 rs3 C T . PASS . GT 0/0",
    "4 4000 rs4 A G . PASS . GT 1/1",
]
PROVISIONAL = '##INFO=<ID=PR,Number=0,Type=Flag,Description="Provisional reference allele">'


def vcf(records=BASE_RECORDS, samples=("P1",), meta=("##reference=GRCh37",)):
    """Records are written with spaces for tabs."""
    header = ["##fileformat=VCFv4.2", *meta, "\t".join([*COLUMNS, *samples])]
    return "\n".join([*header, *(record.replace(" ", "\t") for record in records), ""]).encode()


def vcf_of(variants, copies, samples=("P1",)):
    """For an artefact's rows, each with its samples' copies of the effect allele or None."""
    calls = [
        {0: "0/0", 1: "0/1", 2: "1/1", None: "./."},
        {2: "0/0", 1: "0/1", 0: "1/1", None: "./."},
    ]
    records = []
    for (name, chromosome, position, effect, other, reference, *_), counts in zip(variants, copies):
        alt = other if effect == reference else effect
        columns = " ".join(map(calls[effect == reference].get, counts))
        records.append(f"{chromosome} {position} {name} {reference} {alt} . PASS . GT {columns}")
    contigs = [f"##contig=<ID={name}>" for name in dict.fromkeys(row[1] for row in variants)]
    genotype = '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">'
    return vcf(records, samples, ["##reference=GRCh37", *contigs, genotype])


def bgzip(text, block_bytes=60000):
    """Ends with the empty block that marks a whole file."""
    blocks = []
    for start in [*range(0, len(text), block_bytes), len(text)]:
        piece, packer = text[start : start + block_bytes], zlib.compressobj(wbits=-15)
        packed = packer.compress(piece) + packer.flush()
        head = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0" + struct.pack("<H", len(packed) + 25)
        blocks.append(head + packed + struct.pack("<II", zlib.crc32(piece), len(piece)))
    return b"".join(blocks)


def zipped(members):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in members.items():
            writer.writestr(name, content)
    return archive.getvalue()


def form(parts):
    """The body and headers for (name, content) pairs, under a new boundary each time."""
    boundary, pieces = uuid.uuid4().hex, []
    for name, content in parts:
        disposition = f'Content-Disposition: form-data; name="{name}"; filename="upload"'
        pieces += [f"--{boundary}\r\n{disposition}\r\n\r\n".encode(), content, b"\r\n"]
    body = b"".join([*pieces, f"--{boundary}--\r\n".encode()])
    return body, {"Content-Type": f"multipart/form-data; boundary={boundary}"}


def post_file(api, model, genotypes, request=None, headers=(), **options):
    request = {**(request or {}), **({"genotype_options": options} if options else {})}
    extra = [("request", json.dumps(request).encode())] if request else []
    body, form_headers = form([("genotypes", genotypes), *extra])
    return api.post(f"/v1/models/{model}/score", body, {**form_headers, **dict(headers)})


def post_cohort(api, model, genotypes, covariates=None, headers=(), **query):
    extra = [("covariates", covariates.encode())] if covariates else []
    body, form_headers = form([("genotypes", genotypes), *extra])
    target = f"/v1/models/{model}/batch?{urlencode(query)}".rstrip("?")
    return api.post(target, body, {**form_headers, **dict(headers)})
