/* Splits a multipart/form-data body into the exchange's parts as it arrives. */
#pragma once

#include "server/http/exchange.h"

struct MHD_Connection;

/* For an exchange whose form_fields are set. Each failure is the exchange's refusal. */
struct form *form_open(struct exchange *exchange, struct MHD_Connection *handle,
                       const char *spool_folder);
MUST_USE bool form_add(struct form *form, const char *bytes, size_t size);
/* After the last bytes, or when no more will come. Safe to call again, and with NULL. */
void form_close(struct form *form);
