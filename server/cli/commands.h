/* The subcommands of oncorisk. Each has a file of its own, and a row in main.c. */
#pragma once

#include "core/base/error.h"

/* argv[0] is the command's last word. After false, main prints the error and exits with 1. */
typedef bool command(int argc, char **argv, struct error *err);

command command_score;
command command_check;
command command_keys_list, command_keys_create, command_keys_revoke, command_keys_recover;
command command_audit_verify, command_audit_head;
command command_erase, command_backup, command_restore;
