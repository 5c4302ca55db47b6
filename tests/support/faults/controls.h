/* Faults for the real daemon, through LD_PRELOAD. A test sets these in a file that both map
 * (tests/support/faults/__init__.py), so the product needs no hook of its own. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>

/* Each is a 64-bit integer. The Python side reads their names and order from here. */
struct controls {
    atomic_llong syncs;          /* counted by the shim */
    atomic_llong writes;         /* likewise, to the database and its log */
    atomic_llong held_syncs;     /* likewise: those waiting now */
    atomic_llong hold_syncs;     /* while set, a sync waits */
    atomic_llong fail_syncs;     /* this many more fail */
    atomic_llong spared_syncs;   /* after this many that succeed */
    atomic_llong disk_full;      /* while set, a write fails with ENOSPC */
    atomic_llong kill_at_write;  /* the process dies in place of the write with this count */
    atomic_llong clock_offset_s; /* added to the time of day */
    atomic_llong spared_writes;  /* this many more succeed though the disk is full */

    atomic_llong allocations;           /* counted by the shim */
    atomic_llong fail_allocations_from; /* those with a count from this */
    atomic_llong fail_allocations_to;   /* to this fail */

    atomic_llong tracing;       /* while set, what the disk is told goes into FAULT_TRACE */
    atomic_llong traced;        /* counted by the shim: the steps there */
    atomic_llong sync_normally; /* SQLite is given synchronous=NORMAL in place of FULL */
};

extern struct controls *controls;

/* Adds a step to the trace that disk.py replays. */
void trace_step(const char *kind, int descriptor, long long offset, const void *bytes, size_t size);
