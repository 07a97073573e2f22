-- Faults in an unchanged program, from `inject`.

CREATE TABLE inject_settings (
    campaign_id INTEGER PRIMARY KEY REFERENCES campaigns,
    design TEXT NOT NULL,           -- one for each format, with commas between
    design_hash TEXT NOT NULL,
    setting TEXT NOT NULL,          -- the fault, in words
    units INTEGER NOT NULL,         -- of which one is stuck; 0 for a transient fault
    seed INTEGER NOT NULL,
    checked INTEGER NOT NULL,       -- whether --check judged the output
    multiply_adds INTEGER NOT NULL, -- of one run, that can be struck
    reach REAL NOT NULL,            -- their share of the program's BLAS flops
    repeatable INTEGER NOT NULL     -- whether it computes the same in every run
);

CREATE TABLE inject_counts (
    campaign_id INTEGER NOT NULL REFERENCES inject_settings,
    scheme TEXT NOT NULL, -- none or abft
    trials INTEGER NOT NULL DEFAULT 0,
    hang INTEGER NOT NULL DEFAULT 0,
    stopped INTEGER NOT NULL DEFAULT 0,
    crash INTEGER NOT NULL DEFAULT 0,
    benign INTEGER NOT NULL DEFAULT 0,
    silent INTEGER NOT NULL DEFAULT 0,
    silent_low REAL NOT NULL DEFAULT 0,
    silent_high REAL NOT NULL DEFAULT 1,
    PRIMARY KEY (campaign_id, scheme)
) WITHOUT ROWID;

-- Those that were not masked. For a stuck-at, the bits are of its first wrong multiply-add.
CREATE TABLE inject_trials (
    campaign_id INTEGER NOT NULL REFERENCES inject_settings,
    scheme TEXT NOT NULL,
    trial INTEGER NOT NULL, -- from 1
    outcome TEXT NOT NULL,
    site TEXT NOT NULL,
    module TEXT NOT NULL,
    routine TEXT,           -- these three are NULL for a stuck-at
    op TEXT,
    cycle INTEGER,
    a TEXT,
    b TEXT,
    c TEXT,
    result TEXT,
    output TEXT,            -- its end, if the run ended well and printed something else
    PRIMARY KEY (campaign_id, scheme, trial)
) WITHOUT ROWID;

CREATE VIEW programs AS
SELECT campaign_id, scheme, trials, trials - hang - stopped - crash - benign - silent AS masked,
       hang, stopped, crash, benign, silent, silent_low, silent_high, finished, setting, units,
       checked, multiply_adds, reach, repeatable, seed, design, design_hash, version, command
FROM inject_counts JOIN inject_settings USING (campaign_id) JOIN campaigns USING (campaign_id);

CREATE VIEW program_trials AS
SELECT campaign_id, trial, scheme, outcome, site, module, routine, op, cycle, a, b, c, result, output,
       'lineflip inject --trial ' || trial || substr(command, length('lineflip inject ')) AS command
FROM inject_trials JOIN campaigns USING (campaign_id);

CREATE VIEW program_modules AS
SELECT campaign_id, scheme, module, count(*) AS silent, min(trial) AS first_trial
FROM inject_trials WHERE outcome = 'silent' GROUP BY campaign_id, scheme, module;
