#include "core/fhir/codes.h"

static const char *const sexes[] = {"female", "male", NULL};
static const char *const smoking_words[] = {"never", "former", "current", NULL};
static const char *const race_words[] = {
    "white", "black", "hispanic", "asian", "american_indian", "pacific_islander", NULL};

const struct item_row items[ITEM_COUNT] = {
    [ITEM_AGE] = {"age"},
    [ITEM_SEX] = {"sex", INPUT_CATEGORY, sexes},
    [ITEM_RACE] = {"race", INPUT_CATEGORY, race_words},
    [ITEM_EDUCATION] = {"education", INPUT_INTEGER},
    [ITEM_HEIGHT] = {"height_cm", .ingredient = true},
    [ITEM_WEIGHT] = {"weight_kg", .ingredient = true},
    [ITEM_BMI] = {"bmi"},
    [ITEM_SMOKING] = {"smoking_status", INPUT_CATEGORY, smoking_words},
    [ITEM_CIGARETTES] = {"cigarettes_per_day"},
    [ITEM_YEARS_SMOKED] = {"years_smoked"},
    [ITEM_YEARS_QUIT] = {"years_quit"},
    [ITEM_PACK_YEARS] = {"pack_years"},
    [ITEM_PASSIVE_SMOKE] = {"passive_smoke", INPUT_BOOLEAN},
    [ITEM_LUNG_CANCER_RELATIVES] = {"lung_cancer_relatives", INPUT_INTEGER},
    [ITEM_RELATIVE_UNDER_60] = {"relative_under_60", INPUT_BOOLEAN},
    [ITEM_CANCER_RELATIVES] = {"cancer_relatives", INPUT_INTEGER},
    [ITEM_SMOKING_CANCER_RELATIVES] = {"smoking_cancer_relatives", INPUT_INTEGER},
    [ITEM_LUNG_DISEASE] = {"lung_disease", INPUT_BOOLEAN},
    [ITEM_COPD] = {"copd", INPUT_BOOLEAN},
    [ITEM_EMPHYSEMA] = {"emphysema", INPUT_BOOLEAN},
    [ITEM_PNEUMONIA] = {"pneumonia", INPUT_BOOLEAN},
    [ITEM_HAY_FEVER] = {"hay_fever", INPUT_BOOLEAN},
    [ITEM_PRIOR_CANCER] = {"prior_cancer", INPUT_BOOLEAN},
    [ITEM_EXTRATHORACIC_CANCER] = {"extrathoracic_cancer", INPUT_BOOLEAN},
    [ITEM_OCCUPATIONAL_EXPOSURE] = {"occupational_exposure", INPUT_BOOLEAN},
    [ITEM_ASBESTOS] = {"asbestos", INPUT_BOOLEAN},
    [ITEM_DUST] = {"dust", INPUT_BOOLEAN},
};

/* UCUM codes, then the words that records use without one. */
static const struct unit lengths[] = {{"cm", 1},         {"m", 100},   {"[in_i]", 2.54},
                                      {"[ft_i]", 30.48}, {"in", 2.54}, {0}};
static const struct unit masses[] = {
    {"kg", 1}, {"g", 0.001}, {"[lb_av]", 0.45359237}, {"lb", 0.45359237}, {"lbs", 0.45359237}, {0}};
static const struct unit mass_indices[] = {{"kg/m2", 1}, {"kg/m^2", 1}, {"", 1}, {0}};
const struct unit years[] = {{"a", 1}, {"mo", 1.0 / 12}, {"year", 1}, {"years", 1}, {"yr", 1}, {0}};
static const struct unit cigarettes[] = {{"/d", 1},         {"{#}/d", 1},     {"{cigarettes}/d", 1},
                                         {"{packs}/d", 20}, {"{pack}/d", 20}, {"cigarettes/day", 1},
                                         {"packs/day", 20}, {"", 1},          {0}};
static const struct unit packs[] = {{"/d", 20},
                                    {"{#}/d", 20},
                                    {"{packs}/d", 20},
                                    {"{pack}/d", 20},
                                    {"{cigarettes}/d", 1},
                                    {"packs/day", 20},
                                    {"cigarettes/day", 1},
                                    {"", 20},
                                    {0}};
static const struct unit pack_years[] = {
    {"", 1}, {"{pack-years}", 1}, {"{pack-year}", 1}, {"pack-years", 1}, {0}};

static const struct answer smoking_statuses[] = {
    {{SNOMED, "266919005"}, {NEVER_SMOKED, NEVER_SMOKED}},
    {{SNOMED, "8517006"}, {FORMER_SMOKER, FORMER_SMOKER}},
    {{SNOMED, "449868002"}, {CURRENT_SMOKER, CURRENT_SMOKER}},       /* daily */
    {{SNOMED, "428041000124106"}, {CURRENT_SMOKER, CURRENT_SMOKER}}, /* some days */
    {{SNOMED, "428071000124103"}, {CURRENT_SMOKER, CURRENT_SMOKER}}, /* heavy */
    {{SNOMED, "428061000124105"}, {CURRENT_SMOKER, CURRENT_SMOKER}}, /* light */
    /* "Smoker", which American records use for "smoker, current status unknown". */
    {{SNOMED, "77176002"}, {FORMER_SMOKER, CURRENT_SMOKER}},
    {{SNOMED, "266927001"}, {NEVER_SMOKED, CURRENT_SMOKER}}, /* unknown */
    {{LOINC, "LA18978-9"}, {NEVER_SMOKED, NEVER_SMOKED}},
    {{LOINC, "LA15920-4"}, {FORMER_SMOKER, FORMER_SMOKER}},
    {{LOINC, "LA18976-3"}, {CURRENT_SMOKER, CURRENT_SMOKER}},
    {{LOINC, "LA18977-1"}, {CURRENT_SMOKER, CURRENT_SMOKER}},
    {{LOINC, "LA18981-3"}, {CURRENT_SMOKER, CURRENT_SMOKER}},
    {{LOINC, "LA18982-1"}, {CURRENT_SMOKER, CURRENT_SMOKER}},
    {{LOINC, "LA18979-7"}, {FORMER_SMOKER, CURRENT_SMOKER}}, /* smoker, current status unknown */
    {{LOINC, "LA18980-5"}, {NEVER_SMOKED, CURRENT_SMOKER}},
    {{0}},
};

/* An associate's degree, and study after a bachelor's, each fall between two levels. */
static const struct answer educations[] = {
    {{EDUCATION_LEVEL, "ELEM"}, {1, 1}},
    {{EDUCATION_LEVEL, "SEC"}, {1, 1}},
    {{EDUCATION_LEVEL, "HS"}, {2, 2}},
    {{EDUCATION_LEVEL, "SCOL"}, {4, 4}},
    {{EDUCATION_LEVEL, "ASSOC"}, {4, 5}},
    {{EDUCATION_LEVEL, "BD"}, {5, 5}},
    {{EDUCATION_LEVEL, "PB"}, {5, 6}},
    {{EDUCATION_LEVEL, "GD"}, {6, 6}},
    {{EDUCATION_LEVEL, "POSTG"}, {6, 6}},
    {{LOINC, "LA35-1"}, {1, 1}},
    {{LOINC, "LA36-9"}, {1, 1}},
    {{LOINC, "LA37-7"}, {1, 1}},
    {{LOINC, "LA38-5"}, {2, 2}},
    {{LOINC, "LA39-3"}, {3, 3}},
    {{LOINC, "LA40-1"}, {4, 4}},
    {{LOINC, "LA12459-6"}, {4, 5}},
    {{LOINC, "LA12460-4"}, {5, 5}},
    {{LOINC, "LA12461-2"}, {6, 6}},
    {{LOINC, "LA30185-5"}, {6, 6}},
    {{LOINC, "LA30186-3"}, {6, 6}},
    {{LOINC, "LA12457-0"}, {2, 2}},
    {{LOINC, "LA12458-8"}, {4, 4}},
    {{0}},
};

static const struct answer yes_or_no[] = {
    {{SNOMED, "373066001"}, {1, 1}},
    {{SNOMED, "373067005"}, {0, 0}},
    {{LOINC, "LA33-6"}, {1, 1}},
    {{LOINC, "LA32-8"}, {0, 0}},
    {{0}},
};

const struct answer races[] = {
    {{CDC_RACE, "2106-3"}, {WHITE, WHITE}},
    {{CDC_RACE, "2054-5"}, {BLACK, BLACK}},
    {{CDC_RACE, "2135-2"}, {HISPANIC, HISPANIC}},
    {{CDC_RACE, "2028-9"}, {ASIAN, ASIAN}},
    {{CDC_RACE, "1002-5"}, {AMERICAN_INDIAN, AMERICAN_INDIAN}},
    {{CDC_RACE, "2076-8"}, {PACIFIC_ISLANDER, PACIFIC_ISLANDER}},
    {{0}},
};

const struct observable observables[] = {
    {{LOINC, "72166-2"}, ITEM_SMOKING, FORM_ANSWER, .answers = smoking_statuses},
    {{SNOMED, "401201003"}, ITEM_PACK_YEARS, FORM_QUANTITY, pack_years},
    {{SNOMED, "782516008"}, ITEM_PACK_YEARS, FORM_QUANTITY, pack_years},
    /* Often used for pack-years, but named packs per year, so a bare number will not do. */
    {{LOINC, "8664-5"}, ITEM_PACK_YEARS, FORM_QUANTITY, pack_years + 1},
    {{LOINC, "63640-7"}, ITEM_CIGARETTES, FORM_QUANTITY, cigarettes},
    {{LOINC, "64218-1"}, ITEM_CIGARETTES, FORM_QUANTITY, cigarettes},
    {{LOINC, "8663-7"}, ITEM_CIGARETTES, FORM_QUANTITY, packs},
    {{LOINC, "67741-9"}, ITEM_YEARS_SMOKED, FORM_QUANTITY, years},
    {{LOINC, "88029-4"}, ITEM_YEARS_SMOKED, FORM_QUANTITY, years},
    {{LOINC, "74010-0"}, ITEM_YEARS_QUIT, FORM_DATE},
    {{SNOMED, "160625004"}, ITEM_YEARS_QUIT, FORM_DATE},
    {{LOINC, "39156-5"}, ITEM_BMI, FORM_QUANTITY, mass_indices},
    {{LOINC, "29463-7"}, ITEM_WEIGHT, FORM_QUANTITY, masses},
    {{LOINC, "8302-2"}, ITEM_HEIGHT, FORM_QUANTITY, lengths},
    {{LOINC, "82589-3"}, ITEM_EDUCATION, FORM_ANSWER, .answers = educations},
    {{LOINC, "39243-1"}, ITEM_PASSIVE_SMOKE, FORM_YES_OR_NO, .answers = yes_or_no},
    {{SNOMED, "13645005"}, ITEM_COPD, FORM_YES_OR_NO, .answers = yes_or_no},
    {{SNOMED, "87433001"}, ITEM_EMPHYSEMA, FORM_YES_OR_NO, .answers = yes_or_no},
    {{SNOMED, "233604007"}, ITEM_PNEUMONIA, FORM_YES_OR_NO, .answers = yes_or_no},
    {{SNOMED, "363346000"}, ITEM_PRIOR_CANCER, FORM_YES_OR_NO, .answers = yes_or_no},
    {{SNOMED, "429011007"}, ITEM_LUNG_CANCER_RELATIVES, FORM_YES_OR_NO, .answers = yes_or_no},
    {{0}},
};

const struct diagnosis diagnoses[] = {
    {{SNOMED, "13645005"}, HAS_COPD},
    {{SNOMED, "185086009"}, HAS_COPD}, /* obstructive bronchitis */
    {{SNOMED, "195951007"}, HAS_COPD}, /* an exacerbation */
    {{SNOMED, "87433001"}, HAS_EMPHYSEMA},
    {{SNOMED, "233604007"}, HAS_PNEUMONIA},
    {{SNOMED, "21719001"}, HAS_HAY_FEVER},
    {{SNOMED, "363358000"}, HAS_CANCER | HAS_LUNG_CANCER},
    {{SNOMED, "93880001"}, HAS_CANCER | HAS_LUNG_CANCER},       /* primary */
    {{SNOMED, "254637007"}, HAS_CANCER | HAS_LUNG_CANCER},      /* non-small cell */
    {{SNOMED, "424132000"}, HAS_CANCER | HAS_LUNG_CANCER},      /* the same, stage 1 */
    {{SNOMED, "254632001"}, HAS_CANCER | HAS_LUNG_CANCER},      /* small cell */
    {{SNOMED, "67811000119102"}, HAS_CANCER | HAS_LUNG_CANCER}, /* the same, stage 1 */
    {{SNOMED, "363346000"}, HAS_CANCER},
    {{SNOMED, "254837009"}, HAS_CANCER}, /* breast */
    {{SNOMED, "399068003"}, HAS_CANCER}, /* prostate */
    {{SNOMED, "363406005"}, HAS_CANCER}, /* colon */
    {{SNOMED, "93761005"}, HAS_CANCER},  /* the same, primary */
    {{SNOMED, "109838007"}, HAS_CANCER}, /* the same, overlapping */
    {{SNOMED, "372244006"}, HAS_CANCER}, /* melanoma */
    {{SNOMED, "429011007"}, HAS_LUNG_CANCER_IN_FAMILY},
    {{SNOMED, "160250007"}, HAS_NO_CANCER_IN_FAMILY},
    {{ICD_10, "J41"}, HAS_COPD},
    {{ICD_10, "J42"}, HAS_COPD},
    {{ICD_10, "J43"}, HAS_EMPHYSEMA},
    {{ICD_10, "J44"}, HAS_COPD},
    {{ICD_10, "J12"}, HAS_PNEUMONIA},
    {{ICD_10, "J13"}, HAS_PNEUMONIA},
    {{ICD_10, "J14"}, HAS_PNEUMONIA},
    {{ICD_10, "J15"}, HAS_PNEUMONIA},
    {{ICD_10, "J16"}, HAS_PNEUMONIA},
    {{ICD_10, "J18"}, HAS_PNEUMONIA},
    {{ICD_10, "J301"}, HAS_HAY_FEVER},
    {{ICD_10, "C34"}, HAS_CANCER | HAS_LUNG_CANCER},
    {{ICD_10, "Z851"}, HAS_CANCER | HAS_LUNG_CANCER},
    /* Skin cancer other than melanoma is not commonly counted as a history of cancer. */
    {{ICD_10, "C44"}, 0},
    {{ICD_10, "Z85828"}, 0},
    {{ICD_10, "C"}, HAS_CANCER},
    {{ICD_10, "Z85"}, HAS_CANCER},
    {{ICD_10, "Z801"}, HAS_LUNG_CANCER_IN_FAMILY},
    {{0}},
};

const struct relationship relationships[] = {
    {{ROLE_CODE, "FTH"}, FATHER},
    {{ROLE_CODE, "NFTH"}, FATHER},
    {{ROLE_CODE, "MTH"}, MOTHER},
    {{ROLE_CODE, "NMTH"}, MOTHER},
    {{ROLE_CODE, "BRO"}, BROTHER},
    {{ROLE_CODE, "NBRO"}, BROTHER},
    {{ROLE_CODE, "TWINBRO"}, BROTHER},
    {{ROLE_CODE, "SIS"}, SISTER},
    {{ROLE_CODE, "NSIS"}, SISTER},
    {{ROLE_CODE, "TWINSIS"}, SISTER},
    {{ROLE_CODE, "SON"}, SON},
    {{ROLE_CODE, "SONC"}, SON},
    {{ROLE_CODE, "DAU"}, DAUGHTER},
    {{ROLE_CODE, "DAUC"}, DAUGHTER},
    {{ROLE_CODE, "PRN"}},
    {{ROLE_CODE, "NPRN"}},
    {{ROLE_CODE, "SIB"}},
    {{ROLE_CODE, "NSIB"}},
    {{ROLE_CODE, "TWIN"}},
    {{ROLE_CODE, "CHILD"}},
    {{ROLE_CODE, "NCHILD"}},
    {{0}},
};

static const struct code systems[] = {
    {LOINC, "http://loinc.org"},
    {SNOMED, "http://snomed.info/sct"},
    {ICD_10, "http://hl7.org/fhir/sid/icd-10"},
    {ICD_10, "http://hl7.org/fhir/sid/icd-10-cm"},
    {CDC_RACE, "urn:oid:2.16.840.1.113883.6.238"},
    {ROLE_CODE, "http://terminology.hl7.org/CodeSystem/v3-RoleCode"},
    {EDUCATION_LEVEL, "http://terminology.hl7.org/CodeSystem/v3-EducationLevel"},
};

const char *code_system_url(enum code_system system)
{
    const struct code *row = systems;
    while (row->system != system)
        row++;
    return row->text;
}

static enum code_system system_of(const char *url)
{
    for (size_t i = 0; url && i < COUNT_OF(systems); i++)
        if (strcmp(url, systems[i].text) == 0)
            return systems[i].system;
    return SYSTEM_OTHER;
}

static bool covers(const struct code *code, const char *text)
{
    if (code->system != ICD_10)
        return strcmp(code->text, text) == 0;
    for (const char *wanted = code->text; *wanted; wanted++, text++) {
        text += *text == '.';
        if (*text != *wanted)
            return false;
    }
    return true;
}

const void *coding_find(const void *table, size_t row_bytes, struct view coding)
{
    const enum code_system system = system_of(view_member_text(coding, "system"));
    const char *text = view_member_text(coding, "code");
    for (const struct code *code = table; text && code->text;
         code = (const void *)((const char *)code + row_bytes))
        if (code->system == system && *code->text == *text && covers(code, text))
            return code;
    return NULL;
}

const void *code_find(const void *table, size_t row_bytes, struct view concept)
{
    VIEW_EACH(coding, view_member(concept, "coding"))
    {
        const void *row = coding_find(table, row_bytes, coding);
        if (row)
            return row;
    }
    return NULL;
}
