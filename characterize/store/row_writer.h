// Puts a run's records into the database, many to a statement.
#ifndef CHARACTERIZE_STORE_ROW_WRITER_H
#define CHARACTERIZE_STORE_ROW_WRITER_H

#include "characterize/store/records.h"

typedef struct lf_row_writer lf_row_writer;

lf_row_writer *lf_row_writer_open(lf_store *store, int64_t run, const lf_operation *operation,
                                  lf_error *err);
void lf_row_writer_close(lf_row_writer *writer);

// Takes what lf_records_emit sent.
bool lf_row_writer_add(lf_row_writer *writer, const uint64_t *words, size_t size, lf_error *err);

// No error of a higher priority can enter the stored sample.
uint64_t lf_row_writer_sample_limit(const lf_row_writer *writer);

// Writes the sample, which waits in memory. Due before a commit.
bool lf_row_writer_flush(lf_row_writer *writer, lf_error *err);

#endif
