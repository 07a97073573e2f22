# shellcheck shell=bash disable=SC2016
# Sourced by each browser's test, which defines `browse URL` to print the console. Opens reports, and
# holds what they show against their databases and against `harden`.
here=$LINEFLIP_SOURCE_DIR/tests/reports/html

quietly() {
    "$LINEFLIP" "$@" >command.log 2>&1 || fail "$*: $(cat command.log)"
}

characterize --operands 64 -o plain.db
characterize --operands 64 --site 'g1*' -o part.db
characterize --operands 64 --seed 2 -o seed.db
characterize --operands 256 --fault stuck1 --shard 1/2 -o half.db
cp plain.db big.db

fpu=(--design fpu32 --threads 1)
quietly characterize "${fpu[@]}" --op mul,div --operands 16 --fault stuck1 -o fpu.db
cp fpu.db stuck.db
quietly characterize "${fpu[@]}" --op mul,div --operands 16 --fault stuck1 --module '*mul*' -o module.db
quietly characterize --design fpu16 --threads 1 --op mul --operands 16 --fault stuck1 -o fpu16.db
quietly characterize "${fpu[@]}" --op mul,div --operands 16 -o fpu.db
quietly tune "${fpu[@]}" --size 4,6 --trials 1000 --clean-runs 1000 -o fpu.db
quietly tune "${fpu[@]}" --size 6 --trials 1000 --clean-runs 1000 --fma --kind constant -o fpu.db
quietly compare "${fpu[@]}" --size 4 --trials 100 --permanent shared -o fpu.db
quietly inject --threads 1 --trials 200 -o fpu.db -- "$LINEFLIP_BUILD_DIR/test-bin/abft_victim"
dot=(--design dote4m3 --threads 1 -o dot.db)
quietly characterize "${dot[@]}" --operands 4
quietly tune "${dot[@]}" --size 8 --trials 500 --clean-runs 100
quietly compare "${dot[@]}" --size 8 --trials 100

# As the first release stored them: no conditions, no intervals of modules, and a wrong opcode let through.
cp stuck.db old.db
sqlite3 old.db "DELETE FROM run_conditions; DELETE FROM module_intervals;
                UPDATE run_totals SET ieee_checked = 16, ieee_wrong = iif(run_id = 1, 1, 16)"
cp stuck.db tenth.db
sqlite3 tenth.db "UPDATE run_totals SET masked = masked + value - value / 10, value = value / 10,
                   value_low = value_low / 10, value_high = value_high / 10"
for operand in 1.5 2.5; do
    printf 'a,b\n%s,3\n' $operand >operands.csv
    characterize --operands-file operands.csv -o edited.db
done

small=(--threads 1 --op mul --operands 16)
quietly characterize --design fpu16 "${small[@]}" -o unchecked.db
quietly characterize --design fpu16-checked "${small[@]}" -o checked.db
quietly characterize --design fpu16-checked --threads 1 --back-to-back 20 --op add,mul --fault seu -o busy.db
quietly export checked.db --table undetected -o undetected.csv
quietly characterize --design fpu16-checked "${small[@]}" --fault-list undetected.csv -o listed.db
quietly characterize --design fpu16 --op add,mul --operands 4 --width 50,100,200 -o pulses.db
quietly characterize --design fpu16 --op add,mul --operands 4 --fault seu -o pulses.db

# page NAME ARGUMENT...
page() {
    quietly report "${@:2}" -o "$1.html"
    echo "<script>$(cat "$here/probe.js")</script>" >>"$1.html"
    frame "$1" "$1.html"
}

# frame NAME URL [WIDTH]
frame() {
    frames+=("$1")
    echo "<iframe name='$1' src='$2' width='${3:-1200}' height='700'></iframe>" >>all.html
}

frames=()
upsets=(--upset-rate 0.01 --load 50%)
for name in plain half old edited busy listed dot; do
    page $name $name.db
done
page fpu fpu.db "${upsets[@]}"
page part plain.db part.db
page seed plain.db seed.db
page module stuck.db module.db
page format stuck.db fpu16.db
page tenth stuck.db tenth.db
page checked unchecked.db checked.db "${upsets[@]}"
page pulses pulses.db --rates example --load 50%
frame phone_pulses 'pulses.html?study=2&op=mul' 360
frame phone_checked checked.html 360
frame phone 'fpu.html?study=4' 360
frame phone_change module.html 360
frame linked 'fpu.html?sites=mul*&tuning=3&op=mul'
frame old_mul 'old.html?op=mul'
if [[ $LINEFLIP_SANITIZED != 1 && ${with_big_design:-} ]]; then
    sqlite3 -bail -cmd ".parameter set @operations 2" big.db <"$here/inflate.sql"
    page big big.db
    (($(stat -c %s big.html) < 5000000)) || fail "100,000 sites take $(stat -c %s big.html) bytes"
fi
browse "file://$PWD/all.html" >console.log 2>&1 || fail "the browser failed: $(tail -n 5 console.log)"

# holds PAGE TEST [JQ OPTION...]
holds() {
    jq -e "${@:3}" "def card(\$text): .findings[] | select(contains(\$text)); [$2] | length > 0 and all" "$1.json" >/dev/null ||
        fail "$1: $2 with ${*:3} in $(jq -c 'del(.counts)' "$1.json")"
}

for name in "${frames[@]}"; do
    sed -n "s/.*PROBE $name \(.*\) END.*/\1/p" console.log | base64 -d >"$name.json"
    [[ -s $name.json ]] || fail "$name did not load: $(grep -av PROBE console.log | tail -n 5)"
    holds "$name" '.failures == [] and .foreign == 0 and .broken == null and .elements < 10000'
    holds "$name" '.layout | .offScreen + .brokenWords + .hidden == [] and (.smallestLabel // 12) > 10'
done

# site_counts DB: the decoded counts are the database's.
site_counts() {
    sqlite3 "$1.db" "SELECT json_group_object(site, json_array(value, hang)) FROM sites WHERE run_id = 1" >counts.json
    holds "$1" '.counts | length > 300 and all($wanted[0][.[0]] == .[1:])' --slurpfile wanted counts.json
}

# One study, and names that are awkward.
site_counts plain
holds plain '.sections == ["findings", "outcomes", "heat", "ranking", "errors", "repeat", "terms"]'
holds plain '.findings[0] | startswith($rate)' \
    --arg rate "$(sqlite3 plain.db "SELECT printf('%.1f %% of faults', 100.0 * value / injections) FROM runs")"
holds plain 'card("half of") | startswith("\($cells) cells")' \
    --arg cells "$("$LINEFLIP" harden plain.db --share 50% --json | jq .plan.cells)"
holds plain 'card("more than one bit") | startswith($share)' --arg share "$(sqlite3 plain.db \
    "SELECT printf('%.1f %%', 100.0 * sum(count * (bin > 1)) / sum(count)) FROM histograms WHERE kind = 'flipped'")"
holds plain '(.warnings[0] | contains("Not IEEE-correct")), (.outcomes[0][0] | contains("not IEEE"))'
holds plain '.sorted == ([.counts[][0]] | sort | .[:10])'
holds plain '.found[0] | length > 0 and all(startswith("g27"))'
holds plain '[.counts[][0]] as $all | .found[1:] == (["^g.7$", "^g27[0-2]$", "2.*9$", "^$"] |
    map(. as $pattern | $all | map(select(test($pattern))) | sort | .[:10]))'
holds plain '.copied == ["Copied", $command]' --arg command "$(sqlite3 plain.db 'SELECT command FROM runs')"
# shellcheck disable=SC2154
for name in "${awkward[@]}"; do
    holds plain '[.counts[][0]] | index($name)' --arg name "$name"
done
holds half '.warnings[0] | test("Unfinished.*128 of 256")'
holds edited '.studies | map(sub("^\\d+: "; "")) | unique | length == 2'

# FIT and the shares are harden's, for all operations and for one.
for scope in '. --study 4' '.mul --run 3'; do
    read -r view option number <<<"$scope"
    "$LINEFLIP" harden fpu.db "$option" "$number" "${upsets[@]}" --share 50% --curve cells.csv --json >harden.json 2>/dev/null
    holds fpu "$view"' | card(" FIT") | (split(" ")[0] | tonumber / $harden[0].fit - 1 | fabs < 1e-3), contains("load of 50 %")' \
        --slurpfile harden harden.json
    holds fpu "$view"' | card("half of") | gsub(","; "") | startswith("\($harden[0].plan.cells) cells")' --slurpfile harden harden.json
    sqlite3 -json :memory: '.import --csv cells.csv cells' \
        'SELECT module, 100 * sum(share) AS share FROM cells GROUP BY 1 ORDER BY 2 DESC LIMIT 5' >modules.json
    holds fpu "$view"' | range(5) as $i | .modules[$i] | .[0] == $modules[0][$i].module and
        ((.[2] | rtrimstr(" %") | tonumber) - $modules[0][$i].share | fabs < 0.051)' --slurpfile modules modules.json
done
holds fpu '.mul.modules[0] | .[4] | endswith($intervals[0][0].bounds)' --slurpfile intervals <(sqlite3 -json fpu.db \
    "SELECT printf('%.1f–%.1f', floor(1000 * value_low) / 10, ceil(1000 * value_high) / 10) AS bounds FROM modules
     WHERE run_id = 3 AND module = '$(jq -r '.[0].module' modules.json)'")

# The menus.
holds fpu '(card("start in") | contains("div")), (.mul | card("start in") | contains("div") | not)'
holds fpu '.mul | (.outcomes | length == 1), .focus == "op-menu", (.sites | all(join(" ") | contains("mul")))'
holds fpu '.stuck | .focus == "study-menu" and .values["sites-search"] == "mul*" and .values["op-menu"] == "mul"'
holds fpu '.stuck | (card("Tuning ") | startswith("Not measured")), (card("FIT") | startswith("No FIT"))'
holds fpu '.mul.query == "?sites=mul*&tuning=3&op=mul"'
holds linked '[.findings, .sites, .values] == ($fpu[0].mul | [.findings, .sites, .values])' --slurpfile fpu fpu.json

# Tunings and schemes.
holds fpu '["Site", "ABFT", "Adaptive", "Constant", "Rigorous", "Plain checksums", "dwc", "tmr", "abft_multi"] - .terms == []'
holds fpu '(.tunings[2] | contains("FMA")), (.tunings[1] | contains("FMA") | not), (.mul.marks | index("from --kind"))'
holds fpu '(.mul | card("Tuning ") | contains("only the option --kind constant")), (.apply[0] | endswith("--profile abft.profile"))'
holds fpu '.thresholds | index($detected)' --arg detected "$(sqlite3 fpu.db \
    "SELECT printf('%.1f %%', 100.0 * detected / value_errors) FROM thresholds WHERE tuning_id = 2")"
holds fpu 'card("silent corruption") | contains($lost)' --arg lost "$(sqlite3 fpu.db \
    "SELECT printf('%.1f %% of its products gave no', 100.0 * (failed + hang) / trials) FROM comparisons WHERE scheme = 'abft'")"
holds dot '(.terms | ["Adaptive, of a dot unit", "abft, as the guard", "Plain checksums", "abft_multi"] - . == [] and
    . - ["Adaptive", "Constant", "Rigorous", "abft"] == .), (.apply[0] | test("--design dote4m3 .*--profile"))'

# Before and after.
holds tenth '.sections[1] == "change" and (.findings[0] | startswith("−90.0 %"))'
holds seed '(.findings[0] | startswith("No clear change")), .change[0][4] == "none clear"'
holds format '(.findings[0] | test("^Not comparable.*format")), .change[0][4] == "not comparable"'
holds part '(.findings[0] | startswith("Not comparable")), (.warnings | any(contains("not measured alike")))'
holds module '.change | map(select(.[0] | contains("fpu.div"))) | length > 0 and all(.[4] == "not measured")'

# Alarms, a waveform and a fault list.
for name in checked busy; do
    holds $name 'card("raise an alarm") | startswith($coverage)' \
        --arg coverage "$(sqlite3 $name.db "SELECT printf('%.1f %%', 100 * diagnostic_coverage) FROM coverage")"
    quietly harden $name.db --curve cells.csv
    holds $name '.sites[0] | (.[4] | rtrimstr(" %") | tonumber) - 100 * ($worst[7] | tonumber) | fabs < 0.051' \
        --argjson worst "$(sed -n 2p cells.csv | jq -R 'split(",")')"
done
holds checked '.findings[0] | startswith($change) and contains("for \($cells) more cells")' --arg change "$(sqlite3 checked.db \
    "ATTACH 'unchecked.db' AS b; SELECT printf('−%.1f %%', 100 - 100.0 * (dangerous - dangerous_detected) / (SELECT value FROM b.runs)) FROM coverage")" \
    --arg cells "$(sqlite3 checked.db "ATTACH 'unchecked.db' AS b; SELECT printf('%,d', cells - (SELECT cells FROM b.runs)) FROM runs")"
holds busy 'card("corrupt the result") | contains("no interval")'
holds listed '.sections[:4] == ["findings", "outcomes", "listed", "alarms"]'

# A table of rates gives one FIT for the upsets and the pulses, whichever of them is shown.
for scope in 'pulses add,mul' 'phone_pulses mul'; do
    holds "${scope% *}" '(.sections | index("fit")), (card(" FIT") | (split(" ")[0] | tonumber / $fit - 1 | fabs < 1e-3), contains("example"))' \
        --argjson fit "$("$LINEFLIP" harden pulses.db --op "${scope#* }" --rates example --load 50% --json | jq .fit)"
done
quietly harden pulses.db --width 50 --op mul --curve cells.csv
holds phone_pulses '.sites[0] | map(select(endswith(" %")) | rtrimstr(" %") | tonumber - 100 * $share | fabs < 0.0051) | any' \
    --argjson share "$(sed -n 2p cells.csv | cut -d, -f8)"

# An old database with one miswired run.
holds old '.findings == [] and (.warnings[0] | startswith("Unusable: div")) and (.sections | index("ranking") | not)'
holds old_mul '(.findings | length > 2), (.warnings[0] | contains("mul (1 of 16")), (.modules[0][4] | contains("–"))'

if [[ -e big.json ]]; then
    site_counts big
    holds big '.listed == "10 of 100,000 sites"'
fi

# Pasted into a shell in the campaign's folder, the commands reproduce value errors.
jq -r '.commands[:4][]' plain.json busy.json >commands.txt
expect_equal 8 "$(wc -l <commands.txt)" "trace commands"
while read -r command; do
    outcome=$(PATH=${LINEFLIP%/*}:$PATH bash -c "$command --json" | jq -r .outcome)
    expect_equal value "$outcome" "$command"
done <commands.txt
[[ ! -e pwned ]] || fail "a site's name ran as a command"

holds fpu 'card("silently wrong") | startswith($share)' --arg share \
    "$(sqlite3 fpu.db "SELECT silent / 2 FROM programs WHERE scheme = 'none'")"
