/* What both programs do before anything else. */
#pragma once

/* Prepares the libraries that have process-wide state. Call it before starting a thread. */
void program_start(void);

_Noreturn void version_exit(const char *program);
