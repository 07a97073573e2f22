// Duplication and triple modular redundancy: executors run a kernel on replicas of its data, and
// a voter decides what the result is.
//
// Different objects may be used from different threads; one object, from one thread at a time.
// In every struct of options, a zero asks for the default.
#ifndef LINEFLIP_REDUNDANCY_H
#define LINEFLIP_REDUNDANCY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LFR_API __attribute__((visibility("default")))
#define LFR_MAX_REPLICAS 32

typedef enum {
    LFR_OK = 0,
    LFR_NO_MAJORITY = 1, // the replicas disagree, or the hardened voter with itself: run again
    LFR_INVALID = 2,     // the arguments are wrong
    LFR_NO_RESOURCES = 3,
    LFR_UNAVAILABLE = 4, // no CUDA in this build, no driver, or no such device
    LFR_FAILED = 5,      // a kernel or the driver reported an error
    LFR_TIMEOUT = 6,
} lfr_status;

// Why this thread's latest failed call failed.
LFR_API const char *lfr_last_error(void);

// ---- Voters ------------------------------------------------------------------------------------

typedef struct {
    // More than half of the replicas must agree on each element of this many bytes, bit for bit.
    // With 0, each bit is voted by itself.
    size_t element_size;
    // Vote twice, and again until two votes in a row agree.
    bool hardened;
    // For buffers of megabytes; the default is OpenMP's.
    unsigned threads;
} lfr_voter;

// Counts are of elements, or of bytes after a bitwise vote.
typedef struct {
    uint64_t faults[LFR_MAX_REPLICAS]; // where each replica was outvoted
    uint64_t undecided;                // where there was no majority; no replica is blamed there
    uint64_t revotes;                  // extra votes that the hardened voter needed
} lfr_tally;

// Writes the majority of `count` replicas of `size` bytes to `out`, and replica 0's element (or
// byte) where there is none. Two replicas are a comparison. No two of the buffers may overlap.
// `voter` and `tally` may be NULL.
LFR_API lfr_status lfr_vote(const lfr_voter *voter, const void *const replicas[], unsigned count,
                            size_t size, void *out, lfr_tally *tally);

#ifdef __cplusplus
}
#endif

#endif
