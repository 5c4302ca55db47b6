#include "server/api/rates.h"

#include "server/api/request.h"

enum { SECOND_US = 1000000, MINUTE_US = 60 * SECOND_US };

static int64_t *account_of(struct rates *rates, const struct key *key, struct error *err)
{
    struct buffer *accounts = &rates->paid_until_us;
    accounts->failed = false;
    while (!accounts->failed && accounts->size / sizeof(int64_t) <= (size_t)key->id)
        buffer_append(accounts, &(int64_t){0}, sizeof(int64_t));
    return buffer_check(accounts, err) ? (int64_t *)(void *)accounts->data + key->id : NULL;
}

/* Each call takes up its share of a minute, and a key may run a minute ahead of the clock. */
bool rates_admit(struct request *request, struct error *err)
{
    const int64_t per_minute = request->service->settings->rate_limit;
    if (!per_minute)
        return true;
    int64_t *paid_until_us = account_of(&request->service->rates, request->key, err);
    if (!paid_until_us)
        return false;
    const int64_t now_us = request->exchange->started_us;
    const int64_t next_us =
        (*paid_until_us > now_us ? *paid_until_us : now_us) + MINUTE_US / per_minute;
    const int64_t early_us = next_us - now_us - MINUTE_US;
    if (early_us <= 0) {
        *paid_until_us = next_us;
        return true;
    }
    request->retry_after_s = (early_us + SECOND_US - 1) / SECOND_US;
    return fail(err, ERR_RATE_LIMITED, "", "each key may make %lld calls a minute",
                (long long)per_minute);
}

void rates_close(struct rates *rates)
{
    buffer_close(&rates->paid_until_us);
}
