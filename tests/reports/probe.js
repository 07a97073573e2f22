// Appended to a report by test_report.sh: works its controls, and logs what a reader would see.
addEventListener('load', () => {
    const all = selector => [...document.querySelectorAll(selector)];
    const texts = selector => all(selector).map(node => node.textContent.replace(/\u00a0/g, ' '));
    const siteNames = () => texts('#sites tbody tr:first-child td:first-child');
    const set = (control, property, value, event) => {
        control[property] = value;
        control.dispatchEvent(new Event(event));
    };
    const seen = {
        sections: all('section').map(node => node.id), findings: texts('.finding'), warnings: texts('.warning'),
        sites: siteNames(), listed: texts('#sites [role=status]')[0], commands: texts('#sites code'),
        thresholds: texts('#thresholds td'), schemes: texts('#schemes td'), marks: texts('#thresholds text.strong'),
        foreign: all('img, link, [src]').length, elements: all('*').length,
        broken: /NaN[^<a-z]|undefined|null|\[object/.exec(document.getElementById('report').outerHTML),
    };
    const [study] = JSON.parse(document.getElementById('data').textContent).map(loadDatabase).pop().studies;
    if (study) {
        const [run] = study.runs, sites = study.sites();
        seen.counts = sites.slice(-400).map(site => [site.name, run.siteValue[site.index], run.siteHang[site.index]]);
        all('#sites th button')[0].click();
        seen.sorted = siteNames();
        set(all('#sites input')[0], 'value', 'G27 dff', 'input');
        seen.found = siteNames();
    }
    for (const index of all('select').keys())
        set(all('select')[index], 'selectedIndex', 1, 'change');
    seen.headings = texts('h2');
    console.log(`PROBE ${location.pathname.split('/').pop()} ${btoa(unescape(encodeURIComponent(JSON.stringify(seen))))} END`);
});
