// Files and folders. Returned strings and buffers are the caller's to free.
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include "base/error.h"

#include <stddef.h>
#include <stdio.h>

// The whole file (a pipe too) and a closing NUL, which `size` leaves out. NULL if it is unreadable
// or longer than `limit` bytes.
char *lf_read_file(const char *path, size_t limit, size_t *size, lf_error *err);

// A file that appears under its name only when it is complete. A device or pipe is written
// directly.
typedef struct {
    FILE *stream;
    char *path, *temporary;
} lf_output;

bool lf_output_open(lf_output *output, const char *path, lf_error *err);
// Checks every write made to the stream. Releases the output whether or not it succeeds.
bool lf_output_commit(lf_output *output, lf_error *err);
void lf_output_discard(lf_output *output);

bool lf_write_file(const char *path, const void *bytes, size_t size, lf_error *err);

// Whether both paths exist and lead to one file, so that writing one would destroy the other.
bool lf_same_file(const char *first, const char *second);

bool lf_make_directories(const char *path, lf_error *err);
char *lf_make_temporary_directory(lf_error *err);
bool lf_remove_tree(const char *path, lf_error *err);

// `relative`, such as "share/lineflip/designs", under the prefix that this program runs from.
char *lf_installed_path(const char *relative, lf_error *err);

#endif
