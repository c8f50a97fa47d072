// Findings and the roots of a hang, each with its lines of source.
'use strict';

/**
 * @param {RunData} data
 * @param {string} source "reader.cpp:12"
 */
function sourceListing({sources, timeline}, source) {
  if (!source) return null;
  const colon = source.lastIndexOf(':');
  const name = source.slice(0, colon);
  const marked = Number(source.slice(colon + 1));
  const file = Object.hasOwn(sources, name) ? sources[name] : undefined;
  const around = 3;
  const first = file ? Math.max(1, marked - around) : marked;
  const lone = Object.values(timeline.sites).find((site) => site?.source === source)?.text ?? '';
  const lines = file
    ? file
        .trimEnd()
        .split(/\r?\n/)
        .slice(first - 1, marked + around)
    : [lone];
  return element(
    'div',
    'listing',
    element('div', 'caption', source),
    element(
      'pre',
      '',
      ...lines.map((line, i) =>
        element('div', first + i === marked ? 'marked' : '', `${String(first + i).padStart(4)}  ${line}`),
      ),
    ),
  );
}

/** @param {string[]} cores */
function coresText(cores) {
  if (cores.length > 1) return `${counted(cores.length, 'core')}: ${shortened(cores.join(' '), 60)}`;
  return cores[0] ? `core ${cores[0]}` : '';
}

/** @param {RunData} data */
function showFaults(data) {
  const {findings, hang, blocked} = data.result;
  const others = findings.filter((finding) => hang.length === 0 || finding.kind !== 'deadlock');
  if (others.length + hang.length === 0) return;
  const card = section('faults', hang.length > 0 ? 'Why it hangs' : 'Findings');
  const most = 50;
  const notes = element('details', '', element('summary', '', 'Notes: consequences and advice'));
  notes.open = hang.length === 0 && others.every((finding) => finding.severity !== 'error');
  for (const finding of others.slice(0, most)) {
    const place = [finding.processor, coresText(finding.cores)].filter(Boolean).join(' on ');
    const where = `${place && place + ', '}at cycle ${wholeText(finding.cycle)}`;
    (finding.severity === 'error' ? card : notes).append(
      element(
        'article',
        finding.severity === 'error' ? 'bad' : '',
        element('h3', '', `${finding.severity}: ${finding.kind}`, element('span', 'caption', where)),
        element('p', '', finding.message),
        finding.cure && element('p', 'cure', finding.cure),
        element(
          'div',
          'listings',
          ...[...new Set([finding.source, ...finding.related])].map((source) => sourceListing(data, source)),
        ),
      ),
    );
  }
  if (others.length > most)
    card.append(element('p', 'caption', `--json lists ${counted(others.length - most, 'more finding')}.`));

  for (const root of hang.slice(0, most)) {
    const waiting = blocked.filter((actor) => actor.root && actor.core === root.cores[0]).map((actor) => actor.source);
    const related = findings.find((finding) => finding.message === root.message)?.related ?? [];
    const history = element(
      'div',
      'listing',
      element('div', 'caption', 'The last operations'),
      element('pre', '', root.last_operations.join('\n')),
    );
    card.append(
      element(
        'article',
        root.cause === 'idle' ? '' : 'bad',
        element('h3', '', root.cause.replaceAll('_', ' '), element('span', 'caption', coresText(root.cores))),
        element('p', '', root.message),
        root.cure && element('p', 'cure', root.cure),
        element(
          'div',
          'listings',
          ...[...new Set([...waiting, ...related])].map((source) => sourceListing(data, source)),
        ),
        root.last_operations.length > 0 && history,
      ),
    );
  }
  if (notes.querySelector('article')) card.append(notes);
}
