#include "server/store/backup.h"

#include "server/cli/commands.h"
#include "server/program/options.h"

#include <stdio.h>

#define RESTORE "oncorisk restore"

bool command_backup(int argc, char **argv, struct error *err)
{
    const char *folder = NULL;
    struct text_list operands = {0};
    const struct option_row options[] = {
        {"data", OPTION_TEXT, &folder, "DIR", "The data folder; its daemon may be running",
         .required = true, .from_environment = true},
        {0},
    };
    const struct usage usage = {"oncorisk backup",
                                "FILE",
                                1,
                                1,
                                "Copies the database into a new file, and verifies the copy.",
                                {options}};
    options_parse(&usage, argc, argv, &operands);
    struct head head;
    if (!backup_make(folder, operands.items[0], &head, err))
        return false;
    printf("%s holds entries 1 to %lld, verified.\n"
           "It does not hold the secret, and cannot be restored without it. Keep one copy of\n"
           "%s/secret.key, or of the daemon's --secret-file, apart from the backups.\n",
           operands.items[0], (long long)head.number, folder);
    return true;
}

bool command_restore(int argc, char **argv, struct error *err)
{
    struct restore restore = {0};
    struct text_list operands = {0};
    bool no_erasures = false;
    const struct option_row options[] = {
        {"data", OPTION_TEXT, &restore.folder, "DIR", "A folder that holds no database",
         .required = true, .from_environment = true},
        {"secret-file", OPTION_TEXT, &restore.secret_path, "FILE", "Default DIR/secret.key",
         .from_environment = true},
        {"erasures", OPTION_TEXT, &restore.erasures, "FILE",
         "Those to apply again: an export, saved replies, or the old data folder"},
        {"no-erasures", OPTION_FLAG, &no_erasures, NULL, "There are none to apply"},
        {0},
    };
    const struct usage usage = {
        RESTORE, "BACKUP", 1, 1, "Verifies a backup and makes a data folder of it.", {options}};
    options_parse(&usage, argc, argv, &operands);
    if (no_erasures == (restore.erasures != NULL))
        usage_exit(RESTORE, "a backup brings back subjects who were erased since, so give either "
                            "--erasures or --no-erasures");
    restore.backup = operands.items[0];
    if (!backup_restore(&restore, err))
        return false;
    printf("Restored entries 1 to %lld into %s, and erased %lld of them again.\n"
           "Keys and models are as they were at the backup: repeat any revocation or withdrawal "
           "since.\n",
           (long long)restore.head.number, restore.folder, (long long)restore.erased);
    return true;
}
