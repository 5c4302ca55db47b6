/* The codes that are understood, and what each says. docs/fhir.md lists them. */
#pragma once

#include "core/base/view.h"
#include "core/model/patient.h"

/* The code system in which each code is the name of an input. */
#define INPUT_CODE_SYSTEM "urn:oncorisk:input"

enum item {
    ITEM_AGE,
    ITEM_SEX,
    ITEM_RACE,
    ITEM_EDUCATION,
    ITEM_HEIGHT,
    ITEM_WEIGHT,
    ITEM_BMI,
    ITEM_SMOKING,
    ITEM_CIGARETTES,
    ITEM_YEARS_SMOKED,
    ITEM_YEARS_QUIT,
    ITEM_PACK_YEARS,
    ITEM_PASSIVE_SMOKE,
    ITEM_LUNG_CANCER_RELATIVES,
    ITEM_RELATIVE_UNDER_60,
    ITEM_CANCER_RELATIVES,
    ITEM_SMOKING_CANCER_RELATIVES,
    ITEM_LUNG_DISEASE,
    ITEM_COPD,
    ITEM_EMPHYSEMA,
    ITEM_PNEUMONIA,
    ITEM_HAY_FEVER,
    ITEM_PRIOR_CANCER,
    ITEM_EXTRATHORACIC_CANCER,
    ITEM_OCCUPATIONAL_EXPOSURE,
    ITEM_ASBESTOS,
    ITEM_DUST,
    ITEM_COUNT
};

enum { FEMALE, MALE };
enum { NEVER_SMOKED, FORMER_SMOKER, CURRENT_SMOKER };
enum { WHITE, BLACK, HISPANIC, ASIAN, AMERICAN_INDIAN, PACIFIC_ISLANDER };

struct item_row {
    const char *input;
    enum input_type type;
    const char *const *words; /* of a category, ending with NULL */
    bool ingredient;          /* of a derived input, and so left out rather than null */
};

extern const struct item_row items[ITEM_COUNT];

enum code_system { SYSTEM_OTHER, LOINC, SNOMED, ICD_10, CDC_RACE, ROLE_CODE, EDUCATION_LEVEL };

/* Of any but SYSTEM_OTHER. */
const char *code_system_url(enum code_system system);

/* The start of each row of a table, which ends with {0}. A code of ICD-10 covers those under it. */
struct code {
    enum code_system system;
    const char *text;
};

/* The first row that one of a CodeableConcept's codings names, or NULL. */
#define CODE_FIND(table, concept) code_find((table), sizeof *(table), (concept))
const void *code_find(const void *table, size_t row_bytes, struct view concept);
/* Likewise, for one Coding. */
const void *coding_find(const void *table, size_t row_bytes, struct view coding);

struct unit {
    const char *text; /* "" where the code leaves no doubt, so that a bare number will do */
    double factor;
};

struct answer {
    struct code code;
    struct span span;
};

struct observable {
    struct code code;
    enum item item;
    enum { FORM_QUANTITY, FORM_ANSWER, FORM_YES_OR_NO, FORM_DATE } form;
    const struct unit *units;
    const struct answer *answers;
};

enum disease {
    HAS_COPD = 1,
    HAS_EMPHYSEMA = 2,
    HAS_PNEUMONIA = 4,
    HAS_HAY_FEVER = 8,
    HAS_CANCER = 16,
    HAS_LUNG_CANCER = 32,
    HAS_LUNG_CANCER_IN_FAMILY = 64,
    HAS_NO_CANCER_IN_FAMILY = 128,
};

struct diagnosis {
    struct code code;
    unsigned diseases;
};

enum kin { FATHER = 1, MOTHER = 2, BROTHER = 4, SISTER = 8, SON = 16, DAUGHTER = 32 };

/* A first-degree relative. */
struct relationship {
    struct code code;
    unsigned kin; /* 0 if the code leaves it open */
};

extern const struct observable observables[];
extern const struct answer races[];
extern const struct unit years[];
extern const struct diagnosis diagnoses[];
extern const struct relationship relationships[];
