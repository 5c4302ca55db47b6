"""One patient's data as each standard interface spells it."""
import datetime

DATATYPES = {bool: "BOOL", int: "INT64", float: "FP64", str: "BYTES"}


def tensors(rows, **members):
    """An inference request for rows that all have the same inputs."""
    inputs = [
        {
            "name": name,
            "datatype": DATATYPES.get(type(first), "FP64"),
            "shape": [len(rows)],
            "data": [row[name] for row in rows],
        }
        for name, first in rows[0].items()
    ]
    return {"inputs": inputs, **members}


LOINC, SNOMED = "http://loinc.org", "http://snomed.info/sct"
ICD_10 = "http://hl7.org/fhir/sid/icd-10-cm"
STATUSES = {"never": "266919005", "former": "8517006", "current": "449868002", "?": "266927001"}


def years_ago(years):
    today = datetime.datetime.now(datetime.timezone.utc).date()
    day = min(today.day, 28) if today.month == 2 else today.day
    return today.replace(year=today.year - years, day=day).isoformat()


def concept(code, system=None):
    return {"coding": [{"system": system or (LOINC if "-" in code else SNOMED), "code": code}]}


def patient(age=62, **members):
    race = {"system": "urn:oid:2.16.840.1.113883.6.238", "code": "2106-3"}
    return {
        "resourceType": "Patient",
        "id": "p1",
        "extension": [
            {
                "url": "http://hl7.org/fhir/us/core/StructureDefinition/us-core-race",
                "extension": [{"url": "ombCategory", "valueCoding": race}],
            }
        ],
        "gender": "male",
        "birthDate": years_ago(age),
        **members,
    }


def observation(code, when=None, system=None, **members):
    return {
        "resourceType": "Observation",
        "status": "final",
        "code": concept(code, system),
        "subject": {"reference": "Patient/p1"},
        "effectiveDateTime": when or years_ago(0),
        **members,
    }


def quantity(code, value, unit, when=None, **members):
    return observation(code, when, valueQuantity={"value": value, "code": unit}, **members)


def smoking(word, when=None, **members):
    return observation("72166-2", when, valueCodeableConcept=concept(STATUSES[word]), **members)


def pack_years(count, when=None):
    return quantity("401201003", count, "{pack-years}", when)


def condition(code, system=None, **members):
    about = {"subject": {"reference": "Patient/p1"}}
    return {"resourceType": "Condition", "code": concept(code, system), **about, **members}


def relative(relationship, code="363358000", **members):
    return {
        "resourceType": "FamilyMemberHistory",
        "status": "completed",
        "patient": {"reference": "Patient/p1"},
        "relationship": concept(relationship, "http://terminology.hl7.org/CodeSystem/v3-RoleCode"),
        "condition": [{"code": concept(code), **members}],
    }


def bundle(*resources):
    entries = {"entry": [{"resource": resource} for resource in resources]} if resources else {}
    return {"resourceType": "Bundle", "type": "collection", **entries}


def hook(person, *history, **prefetch):
    return {
        "hook": "patient-view",
        "hookInstance": "d1577c69-dfbe-44ad-ba6d-3e05e953b2ea",
        "context": {"userId": "Practitioner/7", "patientId": person["id"]},
        "prefetch": {
            "patient": person,
            "smoking": bundle(*history),
            "conditions": None,
            **prefetch,
        },
    }


SMOKER = {
    "age": 62,
    "sex": "male",
    "race": "white",
    "education": 4,
    "bmi": 27,
    "copd": True,
    "prior_cancer": False,
    "lung_cancer_relatives": 0,
    "smoking_status": "former",
    "cigarettes_per_day": 20,
    "years_smoked": 27,
    "years_quit": 10,
}


def smoker_resources():
    """SMOKER's record, in standard codes alone."""
    college = concept("SCOL", "http://terminology.hl7.org/CodeSystem/v3-EducationLevel")
    return [
        patient(),
        smoking("former"),
        quantity("8663-7", 1, "{packs}/d"),
        quantity("88029-4", 27, "a"),
        observation("74010-0", valueDateTime=years_ago(10)),
        observation("82589-3", valueCodeableConcept=college),
        quantity("39156-5", 27, "kg/m2"),
        observation("363346000", valueBoolean=False),
        observation("429011007", valueBoolean=False),
        condition("13645005"),
    ]
