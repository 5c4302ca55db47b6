/* What became of a card. A comment is free text that may name the patient, so it is not kept. */
#include "server/api/cds/cds.h"

#include "core/base/calendar.h"
#include "server/api/cds/cards.h"

enum { MAX_ITEMS = 1000 };

static bool refuse(size_t index, const char *key, const char *detail, struct error *err)
{
    fail(err, ERR_MALFORMED, "/feedback", "%s", detail);
    pointer_add_index(err, index);
    pointer_add_key(err, key, strlen(key));
    return false;
}

static bool record(struct request *request, struct view item, size_t index, struct error *err)
{
    const bool accepted = view_member_is(item, "outcome", "accepted");
    const char *when = view_member_text(item, "outcomeTimestamp");
    char id[ENTRY_ID_BYTES];
    int64_t when_ms;
    struct entry score;
    if (!accepted && !view_member_is(item, "outcome", "overridden"))
        return refuse(index, "outcome", "must be accepted or overridden", err);
    if (accepted && view_type(view_member(item, "acceptedSuggestions")) != VIEW_ARRAY)
        return refuse(index, "acceptedSuggestions", "is required when the outcome is accepted",
                      err);
    if (!when || !time_parse(when, &when_ms))
        return refuse(index, "outcomeTimestamp", "must be a time such as 2024-03-18T09:30:00Z",
                      err);
    if (!card_score_id(view_member_text(item, "card"), id))
        return refuse(index, "card", "must be a card's uuid", err);
    if (!scoring_find(request, id, &score, err))
        return err->code == ERR_NOT_FOUND &&
               refuse(index, "card", "is not a card that was given to this client", err);

    const struct view coding = view_member(view_member(item, "overrideReason"), "reason");
    const char *reason = card_override_reason(view_member_text(coding, "code"));
    struct entry *entry = request_add_entry(request, accepted ? "accepted" : "overridden", err);
    return entry && (entry->detail = arena_print(
                         request->arena, err, "{\"entry\":%lld%s%s%s}", (long long)score.number,
                         reason ? ",\"reason\":\"" : "", reason ? reason : "", reason ? "\"" : ""));
}

bool cds_feedback_post(struct request *request, struct error *err)
{
    struct view body;
    size_t count = 0;
    if (!request_view(request, &body, err))
        return false;
    VIEW_EACH(item, view_member(body, "feedback"))
    {
        if (count == MAX_ITEMS)
            return fail(err, ERR_TOO_LARGE, "/feedback", "may have up to %d items", MAX_ITEMS);
        if (!record(request, item, count++, err))
            return false;
    }
    if (!count)
        return fail(err, ERR_MALFORMED, "/feedback", "must be an array with an item or more");
    struct writer *writer = reply_json(request, 200);
    write_object(writer, NULL);
    write_integer(writer, "recorded", (int64_t)count);
    write_object_end(writer);
    return true;
}
