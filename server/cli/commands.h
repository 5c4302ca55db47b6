/* The subcommands of oncorisk. Each has a file of its own, and a row in main.c. */
#pragma once

#include "core/base/error.h"

/* argv[0] is the command's last word. After false, main prints the error and exits with 1. */
typedef bool command(int argc, char **argv, struct error *err);

command command_score;
command command_check;
command command_import_pgs;
command command_evaluate;
command command_train_logistic, command_train_cox, command_train_refit, command_train_grs,
    command_train_causal;
command command_train_pathway, command_train_prognostic, command_combat;
command command_simulate;
command command_models_list, command_models_show, command_models_pull, command_models_push;
command command_models_diff, command_models_impact, command_models_recall;
command command_models_activate, command_models_rollback, command_models_withdraw;
command command_replay, command_audit_search, command_audit_export;
command command_outcomes, command_models_monitor;
command command_keys_list, command_keys_create, command_keys_revoke, command_keys_recover;
command command_audit_verify, command_audit_head;
command command_erase, command_backup, command_restore;
