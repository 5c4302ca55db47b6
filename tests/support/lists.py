"""Lists of patients: making them, posting them and reading what comes back."""
import csv
import io
import random
from urllib.parse import urlencode

SMOKER = {
    "age": 62,
    "race": "white",
    "education": 4,
    "bmi": 27,
    "copd": False,
    "prior_cancer": False,
    "lung_cancer_relatives": 0,
    "smoking_status": "former",
    "cigarettes_per_day": 20,
    "years_smoked": 27,
    "years_quit": 10,
}
SMOKING_DETAILS = ["cigarettes_per_day", "years_smoked", "years_quit"]


def smokers(count, incomplete=0.0, seed=1):
    """Inputs for plcom2012. That share of them lacks one or more smoking details."""
    draw = random.Random(seed)
    for number in range(count):
        age, quit_years = draw.randint(55, 74), draw.choice([0, draw.randint(1, 20)])
        row = {
            "subject": f"{number:08}",
            "age": age,
            "race": draw.choice(["white"] * 7 + ["black", "hispanic", "asian"]),
            "education": draw.randint(1, 6),
            "bmi": round(draw.uniform(18, 40), 1),
            "copd": draw.random() < 0.15,
            "prior_cancer": draw.random() < 0.1,
            "lung_cancer_relatives": draw.choice([0, 0, 0, 0, 1, 2]),
            "smoking_status": "former" if quit_years else "current",
            "cigarettes_per_day": draw.randint(5, 60),
            "years_smoked": draw.randint(10, age - 16 - quit_years),
            "years_quit": quit_years,
        }
        if draw.random() < incomplete:
            row.update(dict.fromkeys(draw.sample(SMOKING_DETAILS, draw.choice([1, 1, 1, 2, 3]))))
        yield row


def as_csv(rows, **dialect):
    rows, text = iter(rows), io.StringIO()
    first = next(rows)
    writer = csv.DictWriter(text, list(first), **{"lineterminator": "\n", **dialect})
    writer.writeheader()
    writer.writerow(first)
    writer.writerows(rows)
    return text.getvalue()


def rows_of(text):
    text = text.decode() if isinstance(text, bytes) else text
    return list(csv.DictReader(io.StringIO(text, newline="")))


def post_list(api, model, body, retry=None, media_type="text/csv", headers=(), **query):
    headers = {"Content-Type": media_type, **dict(headers)}
    if retry:
        headers["Idempotency-Key"] = retry
    target = f"/v1/models/{model}/batch?{urlencode(query, doseq=True)}".rstrip("?")
    return api.post(target, body.encode() if isinstance(body, str) else body, headers)
