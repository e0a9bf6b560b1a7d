// A merged thread dump: findings, a flame graph and the stack groups. The console and the HTML format both show this.
import {badge, card, count, fill, h, number, paged, stack, sum, table, tile} from './dom.js';
import {findings} from './dump-findings.js';
import {briefly, flameGraph} from './flame.js';

function stackGroup(group) {
  const agents = Object.entries(group.agents).sort((a, b) => b[1] - a[1]);
  const element = h('details.group', h('summary',
    h('b.num', number(group.count)), badge(group.activity),
    h('code', group.site ? briefly(group.site) : `${group.kind} threads`),
    h('span.muted', `${group.kind === 'virtual' ? 'virtual, ' : ''}${group.threads[0] ?? group.state}`),
    h('span.muted.end', agents.length === 1 ? agents[0][0] : count(agents.length, 'agent'))));
  element.addEventListener('toggle', () => element.append(
    h('p', `${group.state}${group.cpuMillis ? `, ${number(group.cpuMillis)} ms of CPU` : ''}, in `,
      agents.slice(0, 20).map(([name, threads]) => `${name} (${number(threads)})`).join(', '), agents.length > 20 ? ' and more' : ''),
    h('p.muted', group.threads.map(name => `"${name}"`).join(', ')),
    ...group.lockOwners.map(owner => h('p', `${owner.agent}: ${owner.waiters} wait for ${owner.lock}, held by "${owner.thread}"`)),
    stack(group.frames, group.site)), {once: true});
  return element;
}

const threadsOf = (group, name) => Object.hasOwn(group.agents, name) ? group.agents[name] : 0;

function againstPeers(dump, name, groups) {
  const cohort = dump.agents.find(agent => agent.name === name).cohort;
  const peers = dump.agents.filter(agent => agent.name !== name && cohort && agent.cohort === cohort).map(agent => agent.name);
  if (!peers.length) return card(name, h('p.muted', `No other agent in this dump has its value of the label ${dump.compareBy}.`));
  const isPeer = new Set(peers);
  const rows = [...Map.groupBy(groups, group => group.activity === 'idle' ? '(idle)' : briefly(group.site ?? group.kind))]
    .map(([site, alike]) => ({
      site,
      own: sum(alike, group => threadsOf(group, name)),
      theirs: sum(alike, group => sum(Object.entries(group.agents), ([agent, n]) => isPeer.has(agent) ? n : 0)) / peers.length,
    }))
    .filter(row => row.own || row.theirs)
    .sort((a, b) => Math.abs(b.own - b.theirs) - Math.abs(a.own - a.theirs))
    .slice(0, 10);
  const most = Math.max(1, ...rows.flatMap(row => [row.own, row.theirs]));
  const bar = (value, tone) => h('td.meter', h('span', {'data-tone': tone, style: {width: `${75 * value / most}%`}}), number(+value.toFixed(1)));
  return card(`${name} against its ${count(peers.length, 'peer')}`, table(['Where', name, 'A peer, on average'],
    rows.map(row => h('tr', h('td', h('code', row.site)), bar(row.own, 'own'), bar(row.theirs, 'peer')))));
}

/** `state` holds `agent`, `search`, `idle` and `zoom`; `remember` is called with it after each change. */
export function dumpView(dump, state, remember) {
  const peers = h('div');
  const flame = h('div');
  const list = h('div');
  const matches = h('span.muted', {role: 'status'});
  const change = changes => {
    remember(Object.assign(state, changes));
    draw();
  };
  const chooser = h('select', {'aria-label': 'Agent', onchange: event => change({agent: event.target.value, zoom: ''})},
    h('option', {value: ''}, 'All agents'), dump.agents.map(agent => h('option', {value: agent.name}, agent.name)));

  function draw() {
    const agent = dump.agents.some(each => each.name === state.agent) ? state.agent : '';
    const search = (state.search ?? '').toLowerCase();
    const awake = dump.groups.filter(group => state.idle || group.activity !== 'idle');
    const groups = !agent ? awake : awake.filter(group => threadsOf(group, agent))
      .map(group => ({...group, count: group.agents[agent], agents: {[agent]: group.agents[agent]}})).sort((a, b) => b.count - a.count);
    const found = groups.filter(group => !search || [...group.threads, ...group.frames].some(text => text.toLowerCase().includes(search)));
    chooser.value = agent;
    matches.textContent = search ? `${count(sum(found, group => group.count), 'thread')} match` : '';
    fill(peers, agent && againstPeers(dump, agent, dump.groups));
    fill(flame, flameGraph(groups, {zoom: state.zoom, search, onZoom: zoom => remember(Object.assign(state, {zoom}))}));
    fill(list, found.length ? paged(found, 25, stackGroup) : h('p.muted', 'No group to show.'));
  }

  let typing;
  const threads = sum(dump.agents, agent => agent.threads);
  const deadlocks = sum(dump.agents, agent => agent.deadlocks);
  draw();
  return h('div',
    h('.tiles',
      tile(`${number(dump.agents.length)} of ${number(dump.agents.length + dump.silent.length)}`, 'agents answered', dump.silent.length ? 'bad' : null),
      tile(number(threads), 'threads'),
      tile(number(threads - sum(dump.agents, agent => agent.idleThreads)), 'not idle'),
      tile(number(deadlocks), 'deadlocks', deadlocks ? 'bad' : null),
      tile(number(dump.outliers.length), 'outliers', dump.outliers.length ? 'warn' : null)),
    findings(dump, agent => change({agent, zoom: ''})),
    peers,
    card('Flame graph', h('.toolbar',
      h('input', {type: 'search', placeholder: 'Search frames and thread names', 'aria-label': 'Search', value: state.search, oninput: event => {
        clearTimeout(typing);
        typing = setTimeout(() => change({search: event.target.value}), 150);
      }}),
      chooser,
      h('label', h('input', {type: 'checkbox', checked: Boolean(state.idle), onchange: event => change({idle: event.target.checked ? 'true' : '', zoom: ''})}), 'Idle threads'),
      matches,
      h('span.legend.end', ['busy', 'waiting', 'stuck', 'idle'].map(word => h('span', h('i', {'data-activity': word}), word)))), flame),
    card('Stack groups', list));
}
