#include "server/store/schema.h"

#include "core/base/embedded.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

extern const struct embedded_file migration_files[];

static int64_t known_migrations(void)
{
    int64_t count = 0;
    while (migration_files[count].name)
        count++;
    return count;
}

bool schema_version(struct database *database, int64_t *version, struct error *err)
{
    if (!database_integer(database, "PRAGMA user_version", NULL, version, err))
        return false;
    return (*version >= 0 && *version <= known_migrations()) ||
           fail(err, ERR_STORAGE, "",
                "the database has schema %lld, from a newer release; this one reads up to %lld",
                (long long)*version, (long long)known_migrations());
}

bool schema_migrate(struct database *database, struct error *err)
{
    int64_t version;
    if (!schema_version(database, &version, err))
        return false;
    if (version == known_migrations())
        return true;
    bool migrated = database_script(database, "BEGIN IMMEDIATE", err);
    for (; migrated && migration_files[version].name; version++)
        migrated = database_script(database, migration_files[version].data, err);
    char finish[64];
    snprintf(finish, sizeof finish, "PRAGMA user_version = %lld; COMMIT", (long long)version);
    migrated = migrated && database_script(database, finish, err);
    database_roll_back(database);
    return migrated;
}

struct database *schema_open_reader(const char *folder, struct error *err)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" DATABASE_FILE, folder);
    return schema_open_file(path, err);
}

struct database *schema_open_file(const char *path, struct error *err)
{
    if (access(path, R_OK) != 0) {
        fail_errno(err, "read", path);
        return NULL;
    }
    struct database *database = database_open(path, DATABASE_READ, err);
    int64_t version;
    if (database && schema_version(database, &version, err))
        return database;
    database_close(database);
    return NULL;
}
