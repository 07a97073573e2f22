// ABFT thresholds: what `tune` found, and the trade-off around it.

const SCHEMES = [
    {key: 'adaptive', name: 'Adaptive', meaning: 'libabft estimates the rounding error of each row and column from its data, and allows about ' +
        'ten standard deviations. “× 0.5” multiplies that allowance; the library’s default is × 1.'},
    {key: 'constant', name: 'Constant', meaning: 'libabft with one fixed number, which holds only for matrices of the tuned size and scale.'},
    {key: 'rigorous', name: 'Rigorous', meaning: 'libabft allows the most that rounding can do, times a factor. From × 1 it has no false alarms.'},
    {key: 'paper', name: 'Plain checksums', meaning: 'The textbook scheme: plain sums and one fixed number. Commands call it “paper”.'},
].map((scheme, i) => ({...scheme, ...LINES[i], line: true}));

// A dot unit has no constant or rigorous scheme, and its adaptive one is another check.
const isGuarded = tuning => isBlocked(tuning) && Boolean(tuning.recommended_kind);
const GUARD = ['Adaptive, of a dot unit', 'libabft’s guard of tensor cores. It checks a weighted sum of each column, against a threshold that ' +
    'follows the data, times a factor. It repairs only an element that is further off than rounding can take it.'];
const schemesOf = points => SCHEMES.filter(scheme => points.some(point => point.scheme === scheme.key));

function schemeDefinitions(tunings) {
    const shown = schemesOf(tunings.flatMap(tuning => tuning.points.filter(point => !isGuarded(tuning) || point.scheme === 'paper')));
    return [...(tunings.some(isGuarded) ? [GUARD] : []), ...shown.map(scheme => [scheme.name, scheme.meaning])];
}

const thresholdText = (scheme, value) => (scheme === 'adaptive' || scheme === 'rigorous' ? `×\u00a0${amount(value)}` : amount(value));
const recommendation = tuning => `${tuning.recommended_kind} ${thresholdText(tuning.recommended_kind, tuning.recommended_value)}`;
const falseAlarmRate = point => ratio(point.false_alarms, point.clean_runs);
const missedShare = point => ratio(point.missed, point.value_errors);
const tunedAs = (tuning, {first}) => tuning.source === 'netlist' && tuning.design_hash === first.design_hash &&
    faultModel(tuning) === faultModel(first);

// Of one command's sizes, `tune` recommends the loosest threshold.
const loosestOf = (tunings, {campaign_id: campaign}) => greatest(tunings.filter(tuning => tuning.campaign_id === campaign).reverse(),
    tuning => (tuning.recommended_kind === 'rigorous' ? Infinity : tuning.recommended_value));

// From the latest command that has the study's faults, or else a real netlist behind it.
function leadingTuning(tunings, study) {
    const latest = greatest([...tunings].reverse(),
        tuning => 4 * Boolean(study && tunedAs(tuning, study)) + 2 * tuning.finished + (tuning.source === 'netlist'));
    return latest && loosestOf(tunings, latest);
}

// `tune` finds the value of a threshold, but does not choose among the kinds.
const askedKind = tuning => optionOf(tuning, 'kind') || 'adaptive';
const standing = tuning => (askedKind(tuning) === 'adaptive' || askedKind(tuning) !== tuning.recommended_kind ? 'recommended' : 'from --kind');

function kindOrigin(tuning) {
    if (isBlocked(tuning))
        return 'This is libabft’s guard of tensor cores, whose factor was tuned. Only what it repairs counts as detected.';
    const asked = askedKind(tuning);
    if (asked !== tuning.recommended_kind)
        return `No ${asked} threshold was free of false alarms, so this is the fallback.`;
    return asked === 'adaptive' ? 'The factor was tuned; adaptive is the default kind.'
        : `The kind is only the option --kind ${asked}; another kind may do better.`;
}

function applyAdvice(tunings, tuning) {
    const loosest = loosestOf(tunings, tuning);
    return [html('h3', null, `How to apply ${recommendation(tuning)}`),
        note(kindOrigin(tuning), recommendation(loosest) !== recommendation(tuning) &&
            ` One profile serves all sizes of the command, so it starts from the loosest: ${recommendation(loosest)}, of tuning ${loosest.id}.`,
        isBlocked(tuning) ? ` A profile applies only to a GPU’s products of ${tuning.format}; --result-format chooses the latter. ` +
            'The first command tries the threshold in other shapes and writes one'
            : ' These figures are for a model with sequential sums.' +
               ' The first command tries the threshold on your BLAS at real sizes and writes a profile',
        ', which may hold another value; it prints the one that it wrote. The second protects a program with that profile.'),
        commandLine(`${tuning.command} --profile abft.profile`), commandLine('lineflip run --profile abft.profile -- ./program')];
}

// `position(point)` is [x, y] in the axes' units; `bounds(point)` adds a band to the recommended scheme.
function sweepPlot(tuning, points, xAxis, yAxis, position, bounds) {
    const chosen = points.find(point => point.recommended);
    const chart = plot(xAxis, yAxis, (x, y) => {
        const at = point => [x(position(point)[0]), y(position(point)[1])];
        const own = chosen && bounds ? points.filter(point => point.scheme === chosen.scheme) : [];
        const edge = side => own.map(point => [at(point)[0], y(bounds(point)[side])]);
        return [
            own.length > 0 && svg('polygon', {points: [...edge(0), ...edge(1).reverse()].join(' '), opacity: 0.18,
                fill: SCHEMES.find(scheme => scheme.key === chosen.scheme).colour}),
            SCHEMES.map(scheme => polyline(points.filter(point => point.scheme === scheme.key).map(at), scheme)),
            chosen && marker(...at(chosen), standing(tuning))];
    });
    return [legend(schemesOf(points)), chart];
}

// Zero has no place on a logarithmic axis, so it takes the decade below the least rate there can be.
function alarmAxis(tuning) {
    const axis = logAxis('Clean runs with a false alarm', 0.1 / Math.max(tuning.clean_runs, 10), 1);
    const ticks = [axis.from, ...axis.ticks.filter(tick => tick > 1.5 * axis.from)];
    return {...axis, ticks, format: tick => (tick === axis.from ? 'none' : `${amount(100 * tick)} %`)};
}

function tradeOffFigures(tuning, points) {
    const unflagged = point => ratio(point.tolerated + point.missed, point.value_errors);
    const title = 'Threshold, as a multiple of the scheme’s own';
    const lastRung = scheme => Math.max(...points.filter(point => point.scheme === scheme)
        .map(point => (point.chosen ? point.rung : point.false_alarms > 0 ? point.rung + 1 : 0)));
    const last = new Map(SCHEMES.map(scheme => [scheme.key, lastRung(scheme.key)]));
    const near = points.filter(point => point.rung <= last.get(point.scheme));
    const scales = some => logAxis(title, Math.min(...some.map(point => point.scale)), Math.max(...some.map(point => point.scale)));
    const alarming = points.filter(point => point.rung <= Math.max(...last.values()) + 2);
    return [
        figure('Undetected errors against false alarms',
            sweepPlot(tuning, near, alarmAxis(tuning), shareAxis('Tolerated or missed', Math.max(...near.map(unflagged))),
                point => [falseAlarmRate(point), unflagged(point)]),
            'One curve for each scheme’s thresholds. Lower and further left is better.'),
        figure('Missed errors as the threshold rises',
            sweepPlot(tuning, points, scales(points), shareAxis('Value errors missed', Math.max(...points.map(missedShare))),
                point => [point.scale, missedShare(point)], point => [point.missed_low, point.missed_high]),
            'The band is the marked scheme’s 95 % interval.'),
        figure('False alarms as the threshold rises',
            sweepPlot(tuning, alarming, scales(alarming), {...alarmAxis(tuning), title: 'Clean runs that alarm'},
                point => [point.scale, falseAlarmRate(point)]),
            `Over ${counted(tuning.clean_runs, 'clean run')}.`)];
}

function missedFigure(data, tuning, points) {
    const point = points.find(one => one.recommended) || points.find(one => one.chosen && one.scheme === 'paper');
    const rows = data.missed.filter(row => row.tuning_id === tuning.tuning_id && row.scheme === point.scheme);
    return rows.length > 0 && figure('Where the missed errors come from', table([
        nameColumn('Module', row => moduleName(row.module)), numberColumn('Missed', row => row.missed, count),
        numberColumn('Share', row => row.missed / point.missed, percent),
        {title: '', cell: row => bar([{share: row.missed / rows[0].missed, colour: COLOURS.red}])}], rows),
    `With the ${point.recommended ? `threshold ${recommendation(tuning)}` : 'plain checksums'}.`);
}

function tuningDetail({data, study, tunings, tuning}) {
    const {points} = tuning, [tradeOff, missed, alarms] = tradeOffFigures(tuning, points);
    const share = (title, key) => ({title, cell: point =>
        rateCell(ratio(point[key], point.value_errors), point[`${key}_low`], point[`${key}_high`])});
    const nameOf = point => SCHEMES.find(scheme => scheme.key === point.scheme).name;
    const given = point => (point.scheme === 'paper' && optionOf(tuning, 'threshold') ? ' (from --threshold)' : '');
    const columns = [
        nameColumn('Scheme', point => (point.recommended ? html('b', null, `${nameOf(point)} (${standing(tuning)})`) : nameOf(point) + given(point))),
        {title: 'Threshold', cell: point => thresholdText(point.scheme, point.value)},
        {title: 'False alarms', cell: point => rateCell(falseAlarmRate(point), point.false_alarms_low, point.false_alarms_high)},
        share('Detected', 'detected'), share('Tolerated', 'tolerated'), share('Missed', 'missed'),
        numberColumn('No effect', point => ratio(point.value_errors - point.detected - point.tolerated - point.missed, point.value_errors), percent),
        {title: 'Worst missed error', cell: point => (point.missed > 0 ? amount(point.worst_missed) : '–')}];
    return [
        study && !tunedAs(tuning, study) && warning(`This tuning is for another design or kind of fault than study ${study.id}.`),
        note(`Tuning ${tuning.title}. Shares are of the value errors. If ${isGuarded(tuning) ? 'nothing is repaired' : 'no check fires'}, `,
            `an error is missed when the product is off by more than ${amount(tuning.tolerance)}, and tolerated when by less; `,
            'the rest leave the product as it was.', tuning.approximate > 0 &&
            ' It is approximate: the errors are stored ones, or the design’s results are not all IEEE 754’s.'),
        table(columns, points.filter(point => point.chosen)),
        tuning.recommended_kind && !tuning.supported && warning(`${counted(tuning.clean_runs, 'clean run')} cannot show `,
            `the wanted false-alarm rate of ${amount(tuning.wanted_false_alarm_rate)}; see the interval above.`),
        tuning.recommended_kind && applyAdvice(tunings, tuning),
        pair(tradeOff, missed), pair(alarms, missedFigure(data, tuning, points))];
}

function tuningSection(view) {
    const libraryMisses = ({points}) => points.filter(point => point.recommended).map(point => percent(missedShare(point)))[0] || '–';
    const columns = [
        nameColumn('Tuning', tuning => tuning.title),
        {title: 'libabft: threshold', cell: tuning => (tuning.recommended_kind ? recommendation(tuning) : '–')},
        {title: 'libabft: missed', cell: libraryMisses},
        numberColumn('Plain checksums: threshold', tuning => tuning.threshold, amount),
        {title: 'Plain checksums: false alarms', cell: tuning => `${count(tuning.false_alarms)} of ${count(tuning.clean_runs)}`},
        numberColumn('Plain checksums: detected', tuning => ratio(tuning.detected, tuning.value_errors), percent),
        numberColumn('Plain checksums: missed', missedShare, percent)];
    return section('thresholds', 'ABFT thresholds',
        note('Algorithm-based fault tolerance (ABFT) checks a matrix product against checksums of its rows and columns; libabft is the ',
            'library that does it for a program. Rounding makes the sums differ a little, so a check fires only above a threshold. ',
            'One that is too low raises false alarms, and one that is too high misses errors. These are the schemes:'),
        definitions(schemeDefinitions(view.data.tunings)),
        note('Every tuning is listed. A tuning strikes all operations of a product, whatever the Operation menu says.'),
        table(columns, view.data.tunings), html('h3', null, 'Kinds of threshold, side by side'),
        menu('tuning', 'Tuning', view.tunings, view.tuning), tuningDetail(view));
}

function tuningChange(before, after) {
    const key = tuning => [problemName(tuning), tuning.matrix_b, tuning.source, tuning.source === 'netlist' && faultModel(tuning)].join();
    const earlier = new Map(before.tunings.map(tuning => [key(tuning), tuning]));
    const rows = after.tunings.filter(tuning => earlier.has(key(tuning)));
    const both = (title, format) => ({title, cell: tuning => `${format(earlier.get(key(tuning)))} → ${format(tuning)}`});
    return rows.length > 0 && [html('h3', null, 'ABFT with plain checksums'), note('Every tuning that both have, whatever the menus say.'), table([
        nameColumn('Before', tuning => earlier.get(key(tuning)).title), nameColumn('After', tuning => tuning.title),
        both('Threshold', tuning => amount(tuning.threshold)),
        both('Tolerance', tuning => amount(tuning.tolerance)),
        both('Trials with a value error', tuning => percent(ratio(tuning.value_errors, tuning.trials))),
        both('Value errors detected', tuning => percent(ratio(tuning.detected, tuning.value_errors))),
        both('Value errors missed', tuning => percent(missedShare(tuning)))], rows)];
}
