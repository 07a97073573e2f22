-- A run's sample is here, or in sample_rows if schema 1 wrote it last. A block has up to 64 entries,
-- in order. Each is priority, operand and strike in decimal, and then the result, high byte first.
CREATE TABLE sample_blocks (
    run_id INTEGER NOT NULL,
    block INTEGER NOT NULL,
    entry_count INTEGER NOT NULL,
    priority_digits INTEGER NOT NULL,
    operand_digits INTEGER NOT NULL,
    strike_digits INTEGER NOT NULL,
    entry_bytes INTEGER NOT NULL,
    entries BLOB NOT NULL,
    UNIQUE (run_id, block)
);

CREATE VIEW unpacked_sample AS
SELECT run_id, CAST(substr(entry, 1, priority_digits) AS INTEGER) AS priority,
       CAST(substr(entry, 1 + priority_digits, operand_digits) AS INTEGER) AS operand,
       CAST(substr(entry, 1 + priority_digits + operand_digits, strike_digits) AS INTEGER) AS strike,
       substr(entry, 1 + priority_digits + operand_digits + strike_digits) AS result
FROM (SELECT *, substr(entries, (position - 1) * entry_bytes + 1, entry_bytes) AS entry
      FROM sample_blocks CROSS JOIN block_positions ON position <= entry_count);

CREATE VIEW sample_entries AS SELECT * FROM sample_rows UNION ALL SELECT * FROM unpacked_sample;

DROP VIEW sample;
-- Rows come by run and priority, and the first ones are a uniform sample too. Joined to
-- sample_entries instead, every query would unpack all runs.
CREATE VIEW sample AS
SELECT i.run_id, r.op, o.a, o.b, o.c, s.name AS site, (i.strike >> 2) & 131071 AS cycle, o.golden,
       '0x' || substr(lower(hex(i.result)), -((r.result_bits + 3) / 4)) AS result,
       s.site_id, i.operand, i.priority
FROM run_settings r
CROSS JOIN sample_rows i ON i.run_id = r.run_id
CROSS JOIN operand_sets o ON o.run_id = i.run_id AND o.operand = i.operand
CROSS JOIN design_sites s ON s.design_id = r.design_id AND s.site_id = i.strike >> 19
UNION ALL
SELECT i.run_id, r.op, o.a, o.b, o.c, s.name, (i.strike >> 2) & 131071, o.golden,
       '0x' || substr(lower(hex(i.result)), -((r.result_bits + 3) / 4)),
       s.site_id, o.operand, i.priority
FROM run_settings r
CROSS JOIN unpacked_sample i ON i.run_id = r.run_id
CROSS JOIN operand_sets o ON o.run_id = i.run_id AND o.operand = i.operand
CROSS JOIN design_sites s ON s.design_id = r.design_id AND s.site_id = i.strike >> 19;
