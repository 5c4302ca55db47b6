#include "core/genetics/calls.h"

#include <string.h>

enum { NO_CODE = 4 };

/* No branch depends on which whole number it is, since calls follow no pattern. */
static unsigned code_of(uint16_t dosage)
{
    static const uint8_t codes[] = {3, 2, 0};
    if (dosage % DOSAGE_ONE)
        return dosage == DOSAGE_MISSING ? CODE_MISSING : NO_CODE;
    return codes[dosage / DOSAGE_ONE];
}

bool row_pack(const uint16_t *dosages, size_t count, struct arena *arena, struct call_row *row,
              struct error *err)
{
    static const uint8_t single_codes[] = {0, 1, 2, 3};
    if (count == 1 && code_of(*dosages) != NO_CODE) {
        *row = (struct call_row){&single_codes[code_of(*dosages)], ROW_CODES};
        return true;
    }
    unsigned seen = 0;
    for (size_t i = 0; i < count; i++)
        seen |= code_of(dosages[i]);
    if (seen & NO_CODE) {
        *row = (struct call_row){arena_copy(arena, dosages, count * sizeof *dosages, err),
                                 ROW_DOSAGES};
        return row->data;
    }
    uint8_t *codes;
    if (!ARENA_NEW(arena, codes, (count + CODES_PER_BYTE - 1) / CODES_PER_BYTE, err))
        return false;
    for (size_t i = 0; i < count; i++)
        codes[i / CODES_PER_BYTE] |= (uint8_t)(code_of(dosages[i]) << 2 * (i % CODES_PER_BYTE));
    *row = (struct call_row){codes, ROW_CODES};
    return true;
}

bool row_swap(struct call_row *row, size_t count, struct arena *arena, struct error *err)
{
    uint16_t *dosages;
    if (row->form != ROW_DOSAGES) {
        row->form = row->form == ROW_CODES ? ROW_SWAPPED : ROW_CODES;
        return true;
    }
    if (!ARENA_NEW(arena, dosages, count, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        const uint16_t dosage = row_dosage(*row, i);
        dosages[i] = dosage <= DOSAGE_TWO ? (uint16_t)(DOSAGE_TWO - dosage) : dosage;
    }
    row->data = dosages;
    return true;
}
