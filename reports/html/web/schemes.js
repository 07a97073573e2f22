// Protection schemes side by side, from `compare`.

const VERDICTS = [
    {key: 'silent', name: 'Silent corruption', colour: COLOURS.red},
    {key: 'hang', name: 'Hang', colour: COLOURS.ink},
    {key: 'failed', name: 'Gave up', colour: COLOURS.green},
    {key: 'rerun', name: 'Recomputed', colour: COLOURS.orange},
    {key: 'corrected', name: 'Corrected', colour: COLOURS.blue},
    {key: 'tolerated', name: 'Tolerated', colour: COLOURS.sky},
    {key: 'correct', name: 'Correct', colour: COLOURS.grey},
];

const PROTECTIONS = {
    none: 'The product without protection.',
    dwc: 'Two copies are compared, and rerun if they differ.',
    tmr: 'Three copies vote on each element.',
    dwc_third: 'Two copies are compared; a third settles a difference.',
    abft: 'Row and column checksums repair one element; more take a rerun.',
    abft_multi: 'Row and column checksums repair several elements.',
};

// For a dot unit with an H100's arithmetic, the setting says that `abft` is another scheme.
const isGuard = row => row.scheme === 'abft' && row.setting.includes('guard');
const meaningOf = row => (isGuard(row)
    ? 'libabft’s guard of tensor cores recomputes the columns whose weighted sums are off.' : PROTECTIONS[row.scheme]);

const protectionDefinitions = rows => Object.keys(PROTECTIONS).flatMap(scheme => [...new Map(rows.filter(row => row.scheme === scheme)
    .map(row => [isGuard(row) ? 'abft, as the guard' : scheme, meaningOf(row)]))]);

const factor = number => `×\u00a0${number.toFixed(2)}`;
const silentRate = row => row.silent / row.trials;

const lostRate = row => (row.failed + row.hang) / row.trials;
const verdictRate = (row, key) => (key === 'rerun' ? row.recomputed - row.failed : row[key]) / row.trials;

// The quickest of the schemes that the trials cannot tell from the safest, nor then from the one that gives up least.
function bestScheme(rows) {
    const nearLeast = (some, rate) => {
        const least = greatest(some, row => -rate(row));
        return some.filter(row => wilson(rate(row), row.trials)[0] <= wilson(rate(least), least.trials)[1]);
    };
    return greatest(nearLeast(nearLeast(rows, silentRate), row => row.failed / row.trials), row => -row.time_factor);
}

// The latest of those that are most like the study.
function leadingComparison(comparisons, study) {
    const fit = ({first}) => 2 * (Boolean(first.permanent) === study.first.fault.startsWith('stuck')) +
        (first.design_hash === study.first.design_hash);
    return greatest([...comparisons].reverse(), study ? fit : () => 0);
}

function comparisonFigure({title: name, rows, first: {trials, tolerance}}) {
    const share = (title, key) => numberColumn(title, row => verdictRate(row, key), percent);
    const columns = [
        nameColumn('Scheme', row => row.scheme),
        stackedColumn('trials', VERDICTS, rows, (row, verdict) => verdictRate(row, verdict.key)),
        {title: 'Silent', cell: row => rateCell(silentRate(row), row.silent_low, row.silent_high)},
        {title: 'Silent × exposure', cell: row =>
            rateCell(silentRate(row) * row.exposure, row.silent_low * row.exposure, row.silent_high * row.exposure)},
        rows.some(row => lostRate(row) > 0) && numberColumn('No result', lostRate, percent),
        share('Recomputed', 'rerun'), share('Corrected', 'corrected'),
        numberColumn('Exposure', row => row.exposure, factor),
        numberColumn(isBlocked(rows[0]) ? 'Arithmetic' : 'Time', row => row.time_factor, factor),
        numberColumn('Memory', row => row.memory_factor, factor)].filter(Boolean);
    return figure(`Comparison ${name}`, table(columns, rows), `${counted(trials, 'trial')} for each scheme; tolerance ${amount(tolerance)}.`);
}

function schemesSection({data}) {
    return section('schemes', 'Protection schemes',
        note('Every comparison, whatever the menus say. Each runs one matrix product under the same faults, protected in these ways:'),
        definitions(protectionDefinitions(data.comparisons.flatMap(comparison => comparison.rows))),
        note('Corruption is silent if the product is delivered with an element off by more than the tolerance. There is no result if the ',
            'unit hangs, or the scheme gives up because a rerun is wrong again. A scheme that computes more is also struck more often: ',
            'its exposure is its site-cycles over those of the unprotected product.'),
        legend(VERDICTS), data.comparisons.map(comparisonFigure));
}
