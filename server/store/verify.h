/* Checks a data folder's audit log and artefacts. It needs no secret and changes nothing. */
#pragma once

#include "server/store/entries.h"

/* On success `head` is the last entry. Otherwise err names the first bad one. */
MUST_USE bool store_verify(const char *folder, struct head *head, struct error *err);
