// One operation: followed live until it ends, then its result.
import {cancelButton, releaseButton, roleFor} from './actions.js';
import {get, keepFresh, may, query, result, send} from './api.js';
import {badge, card, fill, h, number, paged, patch, table} from './dom.js';
import {dumpView} from './dump-view.js';
import {stopTiles, stragglers, timeline} from './stop.js';
import {ago, bytes, complaint, operationLink, pairs, selection} from './words.js';

const DUMPS = ['thread-dump', 'find-deadlocks'];
const PRINTOUTS = ['print-threads', 'classloader-stats', 'jcmd'];
const FILES = {'heap-dump': 'hprof', jfr: 'jfr'};
const DOWNLOADS = {html: 'html', text: 'txt', jstack: 'jstack.txt', collapsed: 'collapsed.txt', json: 'json'};
const LIVE_AGENTS = 200;

function heading(operation) {
  const title = operation.type[0].toUpperCase() + operation.type.slice(1).replaceAll('-', ' ');
  const facts = [
    selection(operation.selector), operation.gates.length > 0 && (operation.gates[0] === '*' ? 'every gate' : ['gates ', h('code', operation.gates.join(', '))]), operation.mode,
    ...pairs(operation.params), operation.within && ['within ', operationLink(operation.within)],
    operation.requests > 1 && `${operation.requests} requests merged`, [ago(operation.createdAt), ` by ${operation.requestedBy}`], operation.reason,
  ];
  return [
    h('header.page', h('h1', `${title} `, h('span.muted', `#${operation.id}`), operation.name && ` ${operation.name}`), badge(operation.state),
      h('.buttons.end', releaseButton(operation, operation.agents.length), cancelButton(operation))),
    h('p.facts', facts.filter(Boolean).map(fact => h('span', fact))),
    operation.error && complaint(operation.error),
  ];
}

function progress({state, agents}) {
  const settled = agent => ['held', 'succeeded', 'skipped', 'pending'].includes(agent.state);
  return card('Agents', state === 'queued' ? h('p.muted', 'It is waiting for its turn.') : [
    h('p.muted', [...Map.groupBy(agents, agent => agent.state)].map(([word, alike]) => `${number(alike.length)} ${word}`).join(', ')),
    h('.agents', agents.toSorted((a, b) => settled(a) - settled(b)).slice(0, LIVE_AGENTS).map(agent => h('p', h('b', agent.name), h('span.muted.end', agent.progress), badge(agent.state))))]);
}

function downloads(operation, state) {
  const failed = h('span');
  const save = format => async () => {
    try {
      const fields = {format, agent: state.agent, idle: state.idle, compareBy: state.compareBy, full: 'true'};
      const href = URL.createObjectURL(await (await send('GET', `operations/${operation.id}/result${query(fields)}`, {patience: 600_000})).blob());
      h('a', {href, download: `dump-${operation.id}.${DOWNLOADS[format]}`}).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch (refusal) {
      fill(failed, complaint(refusal.message));
    }
  };
  return card('Download', h('.buttons', Object.keys(DOWNLOADS).map(format => h('button', {onclick: save(format)}, format)), failed));
}

function outcomes(operation, agents) {
  const fact = ([name, value]) => name !== 'sha256' && h('span.chip', h('b', name), ` ${/bytes$/i.test(name) ? bytes(value) : value}`);
  const row = agent => h('tr', h('td', h('b', agent.name), agent.part && ` part ${agent.part}`), h('td', badge(agent.state)),
    h('td', Object.entries(agent.facts).map(fact), h('span.muted', agent.message),
      agent.payloadNode && FILES[operation.type] && h('p', h('code', `fleetpoint result ${operation.id} --agent ${agent.name} --file out.${FILES[operation.type]}`))));
  return agents.length > 0 && card('Outcomes', paged(agents, 50, row, rows => table(['Agent', 'Outcome', ''], rows)));
}

async function resultOf(operation, state, remember) {
  const {id, type} = operation;
  if (!operation.agents.length) return card(null, h('p.muted', `It has no result: ${operation.agentsWarning ?? 'it reached no agent'}.`));
  if ([...DUMPS, ...PRINTOUTS, ...Object.keys(FILES), 'class-histogram'].includes(type) && !may(roleFor({type}))) {
    return card(null, h('p.muted', `Reading this result needs the role ${roleFor({type})}.`));
  }
  if (DUMPS.includes(type)) return [dumpView(await result(id, {idle: 'true', compareBy: state.compareBy}), state, remember), downloads(operation, state)];
  if (PRINTOUTS.includes(type)) return paged((await result(id)).agents, 5, agent => card(agent.name, h('pre.stack', agent.output ?? agent.reason)));
  if (type === 'class-histogram') {
    return card('Largest classes', table(['Class', 'Size', 'Instances', 'Most in'], (await result(id, {limit: 100})).classes.map(row =>
      h('tr', h('td', h('code', row.name)), h('td.num', bytes(row.bytes)), h('td.num', number(row.instances)), h('td', row.largestIn)))));
  }
  const report = await result(id);
  const accounts = report.accounts ?? report.agents;
  return [
    stragglers(report.stragglers), accounts.length > 0 && stopTiles(operation), timeline(accounts), report.accounts && outcomes(operation, report.agents),
    report.ignored.length > 0 && card('Outside the promise', report.ignored.map(agent => h('p', h('b', agent.name), ` ${agent.reason}`))),
  ];
}

export function operationPage({element, id, state, remember, signal}) {
  const head = h('div');
  const body = h('div');
  fill(element, head, body);
  keepFresh(signal, async () => {
    const operation = await get(`operations/${id}`);
    patch(head, heading(operation));
    if (!operation.endedAt) return patch(body, progress(operation));
    fill(body, h('p.muted', 'Reading the result…'));
    fill(body, await resultOf(operation, state, remember));
    return true;
  }, refusal => {
    patch(body, complaint(refusal.message));
    return !refusal.passing;
  });
}
