#!/bin/bash
# Shards, and what merge makes of them.
# shellcheck source=tests/characterize/campaign.sh
source "$LINEFLIP_SOURCE_DIR/tests/characterize/campaign.sh"

campaign=("${example[@]}" --design two.yaml --operands 200 --cycle 3 --site 'g2*' --keep errors
    --histograms 150)
quietly "${campaign[@]}" -o whole.db
wanted=$(fingerprint whole.db)
for shard in 1 2 3; do
    expect_exit 0 'unfinished' "${campaign[@]}" --shard $shard/3 -o part$shard.db
done
expect_exit 0 'shard is already finished' "${campaign[@]}" --shard 2/3 -o part2.db

cp part2.db copy.db
expect_exit 0 'counted once' "$LINEFLIP" merge part3.db part2.db copy.db part1.db -o merged.db
expect_same_rows "$wanted" merged.db "merged shards"
expect_exit 0 'counted once' "$LINEFLIP" merge part?.db merged.db -o merged.db
expect_same_rows "$wanted" merged.db "merging again"
expect_exit 0 'already finished' "${campaign[@]}" -o merged.db

expect_exit 1 'shards 1/3, 3/3 ' "$LINEFLIP" merge part2.db copy.db -o none.db
quietly "${campaign[@]}" --seed 2 --shard 3/3 -o other.db
expect_exit 1 'different campaigns' "$LINEFLIP" merge part1.db part2.db other.db -o none.db
expect_exit 1 'cannot read absent.db' "$LINEFLIP" merge part?.db absent.db -o none.db
[[ ! -e none.db ]] || fail "a refused merge left a file"

# A partial merge can be completed by the missing shard, or by the campaign's own command.
expect_exit 0 'shard 2/3 ' "$LINEFLIP" merge --partial part1.db part3.db -o gap.db
expect_equal $'0|133\n0|133' "$(ask gap.db 'SELECT finished, operands FROM runs')" "a partial merge"
cp gap.db gap2.db
quietly "$LINEFLIP" merge part2.db -o gap.db
expect_same_rows "$wanted" gap.db "the missing shard, merged later"
quietly "${campaign[@]}" -o gap2.db
expect_same_rows "$wanted" gap2.db "the missing shard, run in place"

quietly "${campaign[@]}" --shard 1/2 -o half.db
expect_exit 1 'partly overlaps' "$LINEFLIP" merge half.db part2.db part3.db -o mixed.db

# Into a database where the campaign gets other numbers.
quietly "${example[@]}" --operands 1 -o busy.db
quietly "$LINEFLIP" merge part?.db -o busy.db
rows='SELECT op, a, b, site, cycle, result FROM injections ORDER BY 1, 2, 3, 4'
expect_equal "$(ask whole.db "$rows")" "$(ask busy.db "$rows")" "rows beside another campaign"

# More shards than operand sets, all into one file.
quietly "${example[@]}" --operands-file operands.csv -o few.db
for shard in 5 4 3 2 1; do
    quietly "${example[@]}" --operands-file operands.csv --shard $shard/5 -o shared.db
done
expect_same_rows "$(fingerprint few.db)" shared.db "shards in one file"

# An empty shard has no sites to give, wherever it comes in the list.
quietly "${example[@]}" --operands 1 -o one.db
for shard in 1 2 3; do
    quietly "${example[@]}" --operands 1 --shard $shard/3 -o lone$shard.db
done
quietly "$LINEFLIP" merge lone{1,2,3}.db -o forward.db
quietly "$LINEFLIP" merge lone{3,2,1}.db -o backward.db
expect_same_rows "$(fingerprint one.db)" forward.db "empty shards"
expect_same_rows "$(fingerprint one.db)" backward.db "empty shards, in the other order"

# A sample that is full, so that each shard's must be cut.
((LINEFLIP_SANITIZED)) && exit
large=("${example[@]}" --operands 130)
quietly "${large[@]}" -o large.db
quietly "${large[@]}" --shard 1/2 -o large1.db
quietly "${large[@]}" --shard 2/2 -o large2.db
quietly "$LINEFLIP" merge large[12].db -o large3.db
sample='SELECT count(*), sum(priority % 1000003), sum(operand * strike), sum(unicode(hex(result))) FROM sample_entries'
[[ $(ask large.db "$sample") == '100000|'* ]] || fail "the sample is not full"
expect_equal "$(ask large.db "$sample")" "$(ask large3.db "$sample")" "a full sample, merged"
