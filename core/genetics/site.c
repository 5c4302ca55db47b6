#include "core/genetics/site.h"

#include <strings.h>

static bool count_seen(const struct site *site, size_t allele, struct arena *arena,
                       struct call_row *row, struct error *err)
{
    const struct seen *seen = site->context;
    const uint16_t dosage = allele < site->alleles.count
                                ? seen->dosages[allele]
                                : (uint16_t)(DOSAGE_TWO - seen->dosages[0] - seen->dosages[1]);
    return row_pack(&dosage, 1, arena, row, err);
}

static void see(struct site *site, struct seen *seen, size_t count)
{
    site->alleles = (struct alleles){seen->alleles, count};
    site->haploid = false;
    site->count = count_seen;
    site->context = seen;
}

void site_see_dosage(struct site *site, struct seen *seen, struct slice allele, uint16_t dosage)
{
    *seen = (struct seen){{allele}, {dosage}};
    see(site, seen, 1);
}

static bool is_uncalled(struct slice allele, const char *signs)
{
    return allele.length == 0 || (allele.length == 1 && strchr(signs, allele.text[0]));
}

static void see_two(struct site *site, struct seen *seen, struct slice first, struct slice second,
                    const char *uncalled)
{
    *seen = (struct seen){{first, second}, {DOSAGE_ONE, DOSAGE_ONE}};
    if (is_uncalled(first, uncalled) || is_uncalled(second, uncalled))
        see(site, seen, 0);
    else if (first.length == second.length &&
             strncasecmp(first.text, second.text, first.length) == 0)
        site_see_dosage(site, seen, first, DOSAGE_TWO);
    else
        see(site, seen, 2);
}

void site_see_pair(struct site *site, struct seen *seen, struct slice first, struct slice second)
{
    see_two(site, seen, first, second, "-0Nn.?");
}

void site_see_genotype(struct site *site, struct seen *seen, struct slice genotype)
{
    for (const char *bar = "/|"; genotype.length > 2 && *bar; bar++) {
        struct slice second = genotype;
        const struct slice first = slice_cut(&second, *bar);
        if (second.text) {
            see_two(site, seen, first, second, "0Nn.?");
            return;
        }
    }
    if (genotype.length == 2) {
        site_see_pair(site, seen, (struct slice){genotype.text, 1},
                      (struct slice){genotype.text + 1, 1});
        return;
    }
    site_see_pair(site, seen, genotype, genotype);
    site->haploid = true;
}
