/* The database's shape, from the numbered files in migrations/. */
#pragma once

#include "server/store/database.h"

/* How many migrations the database has had. It fails if that is more than this release knows. */
MUST_USE bool schema_version(struct database *database, int64_t *version, struct error *err);

/* Applies those that are missing, all or none. */
MUST_USE bool schema_migrate(struct database *database, struct error *err);

/* Opens the database in a data folder for reading, beside a running daemon or without one. */
MUST_USE struct database *schema_open_reader(const char *folder, struct error *err);
/* The same for a database by its own path, such as a backup. */
MUST_USE struct database *schema_open_file(const char *path, struct error *err);

#define DATABASE_FILE "oncorisk.db"
