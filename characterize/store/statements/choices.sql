-- Candidates for lf_choose_result, latest first. Each has `id`, `label` and `question`, which
-- versions of one request share; `current`, whether this release would count it the same; and
-- `directory`, `design`, `design_hash`, `operands_file` and `operands_hash`. NULL arguments fit all.

-- name: choose_study
-- :operations is a JSON object with their names as keys. :arithmetic keeps runs that `tune` can use.
-- :like keeps that study, and those that differ from it only in the fault and its width.
SELECT study AS id, max(run_id), directory, design, design_hash, operands_file, operands_hash,
       revision = :revision AS current,
       json_array(design, fault, first_cycle, last_cycle, duration, rounding, inputs, operands_file,
                  site_filter, variant, scope) AS question,
       printf('%s (%.6s), %s of %s%s, %s, %s%s', design, design_hash, fault,
              iif(duration IS NULL, 'the whole operation', duration || iif(duration = 1, ' cycle', ' cycles')),
              coalesce(' from ' || first_cycle || ':' || last_cycle, ''),
              coalesce(inputs, printf('%s (%.6s)', operands_file, operands_key)), rounding,
              coalesce(', ' || site_filter, '') || iif(variant = '', '', ', ' || variant)
              || coalesce(', --scope ' || scope, '')
              || iif(inputs IS NULL OR waveform_hash IS NULL, '', printf(', waveform %.6s', waveform_hash))
              || iif(period IS NULL, '', printf(', period %d (%.6s)', period, timing_hash))) AS label
FROM study_runs s
WHERE (:like IS NULL OR EXISTS (
       SELECT 1 FROM study_runs o WHERE o.study = :like AND (o.study = s.study
          OR (o.fault, o.width) IS NOT (s.fault, s.width) AND coalesce(o.timing_hash = s.timing_hash, 1)
          AND (o.design_hash, o.revision, o.rounding, o.inputs, o.operands_key, o.site_filter, o.workload,
               o.waveform_hash)
           IS (s.design_hash, s.revision, s.rounding, s.inputs, s.operands_key, s.site_filter, s.workload,
               s.waveform_hash)
          AND (s.format <> 'waveform' OR (o.first_cycle, o.last_cycle) IS (s.first_cycle, s.last_cycle)))))
  AND (:width IS NULL OR :width = width)
  AND fault_list IS NULL AND coalesce(:study, study) = study AND coalesce(:design, design) = design
  AND coalesce(:fault, fault) = fault AND coalesce(:format, format) = format
  AND coalesce(:design_hash, design_hash) = design_hash
  AND (:operations IS NULL OR op IN (SELECT key FROM json_each(:operations)))
  AND (:arithmetic IS NULL OR (finished AND rounding = 'rne' AND format NOT LIKE 'bits%'
                               AND format <> 'waveform'))
GROUP BY study ORDER BY study DESC;

-- name: choose_tuning
-- One for each campaign: of the sizes that fit, its last.
SELECT max(tuning_id) AS id, c.directory, t.design, t.design_hash, NULL AS operands_file,
       NULL AS operands_hash, k.revision IS :revision AS current, c.command AS question,
       printf('%s (%.6s), %s, n = %d, %s%s, %d trials', t.design, t.design_hash, t.fault, t.n,
              t.inputs, iif(t.fma, ', fma', ''), s.trials) AS label
FROM tune_settings t
JOIN campaigns c USING (campaign_id)
JOIN threshold_sweep s USING (tuning_id)
LEFT JOIN tune_conditions k USING (tuning_id, scheme)
WHERE t.source = 'netlist' AND s.chosen AND s.trials > 0
  AND coalesce(:tuning, tuning_id) = tuning_id AND coalesce(:design, t.design) = t.design
  AND coalesce(:fault, t.fault) = t.fault AND coalesce(:size, t.n) = t.n
  AND coalesce(:scheme, s.scheme) = s.scheme
GROUP BY t.campaign_id ORDER BY id DESC;
