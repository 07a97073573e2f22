#!/bin/bash
# Joining the views takes SQLite a number of steps proportional to their rows, not to their product.
# shellcheck source=tests/characterize/campaign.sh
source "$LINEFLIP_SOURCE_DIR/tests/characterize/campaign.sh"

quietly "$LINEFLIP" characterize --design fpu16 --op add,mul --operands 2 --keep errors \
    --threads 1 -o fpu.db

/usr/bin/python3 - <<'PYTHON'
import sqlite3

db = sqlite3.connect('fpu.db')
count = lambda rows: db.execute('SELECT count(*) FROM ' + rows).fetchone()[0]
sites, errors = count('sites'), count('injections')
assert sites > 5000 and errors > 2000

# A query that takes 200 steps for each row is interrupted.
for rows, wanted in [
    ('sites a JOIN sites b USING (site) WHERE a.run_id = 1 AND b.run_id = 2', sites // 2),
    ("site_details a JOIN sites b USING (site) WHERE a.op = 'add' AND b.op = 'mul'", sites // 2),
    ('sites JOIN injections USING (run_id, site)', errors),
    ('injections JOIN site_details USING (run_id, op, site)', errors),
    ('sample JOIN sites USING (run_id, site)', errors),
    ('sample JOIN injections USING (run_id, a, b, site, cycle, result)', errors),
    ('sites s WHERE value = (SELECT count(*) FROM injections i'
     ' WHERE i.run_id = s.run_id AND i.site = s.site)', sites),
    ('detection JOIN sites USING (run_id, site)', sites),
    ('detection JOIN undetected USING (run_id, site)', count('undetected')),
    ('undetected a JOIN undetected b USING (run_id, site)', count('undetected')),
    ('sample LEFT JOIN site_details USING (run_id, site)', errors),
    ('sample i WHERE (SELECT value FROM sites s WHERE s.run_id = i.run_id AND s.site = i.site) > 0', errors),
    ('sites a WHERE run_id = 1 AND EXISTS (SELECT 1 FROM sites b WHERE b.run_id = 2 AND b.site = a.site)', sites // 2),
    ("sites WHERE run_id = '1'", sites // 2),
    ("injections WHERE cycle = '2'", count('injections WHERE cycle = 2')),
]:
    limited = sqlite3.connect('fpu.db')
    limited.set_progress_handler(lambda: True, 200 * (sites + errors))
    print(rows, flush=True)
    assert limited.execute('SELECT count(*) FROM ' + rows).fetchone()[0] == wanted > 0
PYTHON
