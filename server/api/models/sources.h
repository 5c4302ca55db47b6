/* Where the daemon may fetch an artefact from. Pure functions; a refusal is ERR_FORBIDDEN. */
#pragma once

#include "server/program/fetch.h"

/* `hosts` lists HOST or HOST:PORT, and may be NULL. */
MUST_USE bool source_check_host(const char *hosts, const struct url_host *host, struct error *err);

/* Whether a listed host may be reached at the address that it resolved to. Whoever runs a name's
 * DNS chooses that address, so a private one needs `private_names`, or to be the host itself. */
MUST_USE bool source_check_address(const struct url_host *host, const struct sockaddr *address,
                                   bool private_names, struct error *err);
