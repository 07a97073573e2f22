// The cache key of some sources: their options and the content of every file they can reach.
#ifndef NETLIST_FINGERPRINT_H
#define NETLIST_FINGERPRINT_H

#include "netlist/sources.h"

typedef struct {
    lf_hash key;
    uint64_t bytes; // of all the files
    bool complete;  // false if the key may miss something, so that nothing is to be cached
    lf_map files;   // by device and inode
} lf_fingerprint;

// Never fails: what cannot be read makes the fingerprint incomplete, and is reported by its reader.
void lf_fingerprint_take(const lf_sources *sources, lf_fingerprint *fingerprint);
bool lf_fingerprint_covers(const lf_fingerprint *fingerprint, const char *path);
void lf_fingerprint_free(lf_fingerprint *fingerprint);

#endif
