-- Finds a stored injection for `trace`. NULL arguments fit all.

-- name: pick_runs
SELECT run_id, format, fault, rounding, duration, directory, design, design_hash, op, seed, inputs,
       operands_file, scope, fault_list, variant, width, timing_hash, result_bits,
       (SELECT 4 * (length(a) - 2) FROM operand_sets o
        WHERE o.run_id = r.run_id AND op = 'dot' AND format NOT LIKE 'bits%') AS vector_bits
FROM run_facts r
WHERE :run IN (0, run_id) AND coalesce(:op, op) = op AND coalesce(:fault, fault) = fault
  AND coalesce(:rounding, rounding) = rounding AND :duration IN (0, coalesce(duration, :forever))
  AND :width IN (0, width)
ORDER BY run_id;

-- name: pick_from_sample
-- The view comes by priority, and ORDER BY would unpack the whole sample first.
SELECT * FROM (SELECT *, 'value' AS outcome FROM sample)
WHERE run_id = :run AND (:a IS NULL OR a = :a) AND (:b IS NULL OR b = :b) AND (:c IS NULL OR c = :c)
  AND (:site IS NULL OR site = :site) AND (:outcome IS NULL OR outcome = :outcome)
  AND cycle BETWEEN :first_cycle AND :last_cycle
LIMIT 1;

-- name: pick_from_examples
SELECT * FROM (SELECT run_id, example_a AS a, example_b AS b, example_c AS c, site,
                      'value' AS outcome, NULL AS result, example_cycle AS cycle FROM site_details)
WHERE run_id = :run AND (:a IS NULL OR a = :a) AND (:b IS NULL OR b = :b) AND (:c IS NULL OR c = :c)
  AND (:site IS NULL OR site = :site) AND (:outcome IS NULL OR outcome = :outcome)
  AND cycle BETWEEN :first_cycle AND :last_cycle
LIMIT 1;

-- name: pick_from_injections
SELECT * FROM injections
WHERE run_id = :run AND (:a IS NULL OR a = :a) AND (:b IS NULL OR b = :b) AND (:c IS NULL OR c = :c)
  AND (:site IS NULL OR site = :site) AND (:outcome IS NULL OR outcome = :outcome)
  AND cycle BETWEEN :first_cycle AND :last_cycle
  AND (:harmless OR outcome IN ('value', 'hang'))
LIMIT 1;

-- name: has_site
SELECT 1 FROM sites WHERE site = :site LIMIT 1;
