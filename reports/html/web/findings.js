// The cards: the few things to know, each a link to its evidence.
// A finding is {to, figure, claim, detail}. It follows the Study and Operation menus, unless `covers` says what else it is about.

function rateFinding({runs}) {
    const rate = run => run.value / run.injections;
    const worst = greatest(runs, rate), best = greatest(runs, run => -rate(run));
    const hangs = ratio(perOperation(runs, run => run.hang), perOperation(runs, run => run.injections));
    const spread = isWaveform(worst) ? 'Nothing is sampled, so there is no interval.'
        : runs.length === 1 ? `95 % interval: ${interval(rate(worst), worst.value_low, worst.value_high)} %.`
        : `From ${percent(rate(best))} in ${best.op} to ${percent(rate(worst))} in ${worst.op}.`;
    return {to: 'outcomes', figure: percent(valueRate(runs)), claim: 'of faults corrupt the result',
        detail: spread + (hangs > 0 ? ` Another ${percent(hangs)} hang the unit.` : '')};
}

function fitFinding({study, runs, hardening, upsets}) {
    if (upsets.rate === 0)
        return null;
    if (hardening.fit === null)
        return {to: 'terms', figure: 'No FIT', claim: 'for this study', detail: `FIT needs ${hardening.fit_needs}.`};
    const starts = hardening.interval === 1 ? 'in every cycle'
        : `every ${amount(hardening.interval, 4)} cycles${runs.length > 1 ? ' on average' : ''}`;
    const pace = isWaveform(study.first) ? 'this workload' : `an operation ${starts}`;
    return {to: 'terms', figure: `${amount(hardening.fit, 4)} FIT`,
        claim: `${errorsName(runs)} in 10⁹ hours${study.first.site_filter ? ', from the struck sites alone' : ''}`,
        detail: `At ${upsets.rate} FIT of upsets per ${study.first.fault === 'seu' ? 'flip-flop' : 'cell output'}, ` +
            `a load of ${amount(100 * upsets.load, 6)}\u00a0%, and ${pace} while busy.` +
            (study.first.period ? '' : ' Logical masking only.') +
            (hasAlarms(runs) ? ` With those that are detected: ${amount(hardening.fit_dangerous, 4)} FIT.` : '')};
}

function moduleFinding({study, runs, modules, hardening}) {
    if (modules.length < 2 || hardening.weight === 0)
        return null;
    const top = modules.slice(0, Math.min(3, rowsHolding(modules, 0.5, hardening.weight) || 3));
    return {to: 'ranking', figure: percent(sum(top, row => row.weight) / hardening.weight),
        claim: `of errors start in ${list(top.map(row => row.name))}`,
        detail: `${top.length > 1 ? 'They hold' : 'It holds'} ${percent(sum(top, row => row.sites) / study.siteCount)} of the sites. ` +
            `Errors are ${errorsName(runs)}.`};
}

function hardeningFinding({study, hardening: {half, most, cells}}) {
    return half > 0 && !strikesGroups(study.first) && {to: 'ranking', figure: counted(half, 'cell'),
        claim: `cause${half === 1 ? 's' : ''} half of the errors`,
        detail: `That is ${percent(half / cells)} of the gates and flip-flops struck. Removing 90\u00a0% takes ${count(most)}.`};
}

function shapeFinding(view) {
    const shapes = errorShapes(view.runs);
    return shapes && {to: 'errors', figure: percent(shapes.share('flipped', bin => bin > 1)),
        claim: 'of value errors flip more than one bit', covers: coverage({...view, runs: shapes.runs}),
        detail: 'A single-bit fault model leaves these out.' +
            (shapes.isFloat ? ` ${percent(grossShare(shapes))} of all are off by 0.1 % or more.` : '')};
}

function thresholdFinding({study, tuning}) {
    const point = tuning && tuning.points.find(one => one.recommended);
    if (!point || point.value_errors === 0)
        return null;
    const covers = `Tuning ${tuning.title} · all operations of the product`;
    if (study && !tunedAs(tuning, study))
        return {to: 'thresholds', figure: 'Not measured', claim: 'what ABFT misses of this study’s faults', covers,
            detail: 'The tuning shown below is for another design or kind of fault.'};
    return {to: 'thresholds', figure: `${count(point.missed)} of ${count(point.value_errors)}`, covers,
        claim: `value errors are missed by matrix checksums (ABFT) at the threshold ${recommendation(tuning)}`,
        detail: `${counted(point.false_alarms, 'false alarm')} in ${counted(point.clean_runs, 'clean run')}. ${kindOrigin(tuning)}`};
}

function schemeFinding({study, comparison}) {
    const rows = comparison ? comparison.rows : [], bare = rows.find(row => row.scheme === 'none');
    if (!bare || rows.length < 2)
        return null;
    const pick = bestScheme(rows), lost = lostRate(pick);
    return pick !== bare && {to: 'schemes', figure: `${percent(silentRate(bare))} → ${percent(silentRate(pick))}`,
        claim: `silent corruption with ${pick.scheme}${lost > 0 ? `, but ${percent(lost)} of its products gave no result` : ''}`,
        detail: `${meaningOf(pick)} The quickest of the safest schemes: at most ${percent(pick.silent_high)} silent, ` +
            `in ${pick.time_factor.toFixed(2)} times the ${isBlocked(pick) ? 'arithmetic' : 'time'}.`,
        covers: `${study ? 'Whatever the study and operation: comparison' : 'Comparison'} ${comparison.title}`};
}

function changeFinding(view) {
    const {study, baseline, runs} = view, pairs = baseline ? pairedRuns(baseline, runs) : [];
    if (pairs.length === 0)
        return null;
    const card = {to: 'change', covers: `${coverage({study, runs: pairs.map(both => both.after)})}, against study ${baseline.id} before`};
    const unlike = differences(pairs);
    if (unlike.length > 0)
        return {...card, figure: 'Not comparable', claim: 'before and after were not measured alike', detail: `They differ in ${list(unlike)}.`};
    const [before, after] = SIDES.map(side => criticalOf(pairs.map(both => both[side.key])));
    const hangs = SIDES.map(side => perOperation(pairs.map(both => both[side.key]), run => run.hang)), unclear = overlap(before, after);
    return {...card, figure: unclear ? 'No clear change' : change(before.critical, after.critical), claim: `in value errors ${perUnit(runs)}`,
        detail: `${amount(before.critical)} critical site-cycles before and ${amount(after.critical)} after` +
            `${unclear ? '; the 95 % intervals overlap' : ''}.` +
            (hangs.some(Boolean) ? ` Those that hang went from ${amount(hangs[0])} to ${amount(hangs[1])}.` : '')};
}

function caveats({data, study, baseline, runs}) {
    const shown = [...runs, ...(baseline ? pairedRuns(baseline, runs).map(({before}) => ({...before, op: `before, ${before.op}`})) : [])];
    const inStudy = campaign => study && study.runs.some(run => run.campaign_id === campaign.campaign_id && !run.finished);
    const unfinished = [
        ...shown.filter(run => !run.finished).map(run => `${run.op} (${count(run.operands)} of ${count(run.planned_operands)} operand sets)`),
        ...data.campaigns.filter(campaign => !campaign.finished && !inStudy(campaign))
            .map(campaign => `campaign ${campaign.campaign_id} (${campaign.kind})`)];
    const wrong = miswired => shown.filter(run => run.ieee_wrong > 0 && run.miswired === miswired)
        .map(run => `${run.op} (${count(run.ieee_wrong)} of ${count(run.ieee_checked)} operand sets)`);
    const caveat = (title, items, advice) => items.length > 0 && warning(html('b', null, `${title}: `), `${list(items)}. ${advice}`);
    return [
        caveat('Unusable', wrong(1), 'Most results without any fault were not IEEE 754’s, as with a wrong opcode or latency, so no figure ' +
            'is drawn from these runs. Mend the design file, or say “ieee: false” in it, and run the campaign again.'),
        caveat('Unfinished', unfinished, 'The figures cover the part that is done.'),
        caveat('Not IEEE-correct without any fault', wrong(0), 'Errors are counted against the netlist’s own results.')];
}

// These need usable runs.
const STUDY_FINDINGS = [checkerFinding, changeFinding, rateFinding, coverageFinding, fitFinding, breakdownFinding,
    moduleFinding, hardeningFinding, shapeFinding];
const OTHER_FINDINGS = [thresholdFinding, schemeFinding, programFinding];

function findingsSection(view) {
    const findings = [...(view.usable ? STUDY_FINDINGS : []), ...OTHER_FINDINGS].map(find => find(view)).filter(Boolean);
    return html('section', {id: 'findings'}, caveats(view), html('div', {class: 'findings'}, findings.map(finding =>
        html('a', {class: 'finding', href: `#${finding.to}`}, html('b', null, finding.figure), ' ', html('strong', null, finding.claim), ' ',
            html('span', null, finding.detail), ' ', html('small', null, finding.covers || coverage(view))))));
}
