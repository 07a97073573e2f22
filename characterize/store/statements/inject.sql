-- The counts of `inject` follow from its rows.

-- name: silent_trials
SELECT count(*) FROM main.inject_trials
WHERE campaign_id = :campaign AND scheme = :scheme AND outcome = 'silent';

-- name: count_fates
UPDATE main.inject_counts
SET trials = :trials, silent_low = :low, silent_high = :high,
    (hang, stopped, crash, benign, silent) = (
        SELECT total(outcome = 'hang'), total(outcome = 'stopped'), total(outcome = 'crash'),
               total(outcome = 'benign'), total(outcome = 'silent')
        FROM main.inject_trials WHERE campaign_id = :campaign AND scheme = :scheme)
WHERE campaign_id = :campaign AND scheme = :scheme;

-- name: trials_done
SELECT done FROM main.jobs WHERE campaign_id = :campaign AND name = 'trials';

-- name: merge_injection
INSERT OR IGNORE INTO main.inject_settings
SELECT :campaign, design, design_hash, setting, units, seed, checked, multiply_adds, reach, repeatable
FROM source.inject_settings WHERE campaign_id = :source_campaign;
INSERT OR IGNORE INTO main.inject_counts (campaign_id, scheme)
SELECT :campaign, scheme FROM source.inject_counts WHERE campaign_id = :source_campaign;
INSERT OR IGNORE INTO main.inject_trials
SELECT :campaign, scheme, trial, outcome, site, module, routine, op, cycle, a, b, c, result, output
FROM source.inject_trials WHERE campaign_id = :source_campaign;

-- name: export_programs
SELECT * FROM programs ORDER BY campaign_id, scheme DESC;

-- name: export_program_trials
SELECT * FROM program_trials ORDER BY campaign_id, trial, scheme DESC;

-- name: export_program_modules
SELECT * FROM program_modules ORDER BY campaign_id, scheme DESC, silent DESC, module;

-- name: report_programs
SELECT p.*, directory FROM programs p JOIN campaigns USING (campaign_id) WHERE trials > 0
ORDER BY campaign_id, scheme DESC;

-- name: report_culprits
SELECT * FROM (
    SELECT *, row_number() OVER (PARTITION BY campaign_id, scheme ORDER BY silent DESC, module) AS place
    FROM program_modules)
WHERE place <= 7 ORDER BY campaign_id, scheme DESC, place;
