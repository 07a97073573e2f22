// A study is the runs of one netlist under one fault model and one kind of operands, which may come
// from several campaigns. It has one run for each operation: a finished one if possible, then the
// one with the most operands. It is numbered as its latest run is.
#ifndef REPORTS_STUDY_H
#define REPORTS_STUDY_H

#define LF_STUDY_KEY                                                                               \
    "design_hash, fault, first_cycle, last_cycle, duration, rounding, inputs, operands_file, "     \
    "site_filter"

// Opens a query with `study_runs`: `study`, and the columns of the view `runs`.
#define LF_WITH_STUDIES                                                                            \
    "WITH study_runs AS MATERIALIZED (SELECT * FROM ("                                             \
    " SELECT *, max(run_id) OVER (PARTITION BY " LF_STUDY_KEY ") AS study,"                        \
    "  row_number() OVER (PARTITION BY " LF_STUDY_KEY ", op"                                       \
    "   ORDER BY finished DESC, operands DESC, run_id DESC) AS place"                              \
    " FROM runs WHERE injections > 0) WHERE place = 1) "

#endif
