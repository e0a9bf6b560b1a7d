// The first page: the agents by app, and the coordinators.
import {startButtons} from './actions.js';
import {caller, get, keepFresh, query} from './api.js';
import {badge, card, count, fill, h, number, patch, sum, table, tile} from './dom.js';
import {ago, complaint, millis, pairs} from './words.js';

const ROWS = 60;
const OLD_MILLIS = 2000;

const oldest = agent => agent.state === 'lost' ? 0 : Math.max(0, ...agent.gates.map(gate => gate.oldestPassMillis));
const waiting = agent => agent.state === 'lost' ? 0 : sum(agent.gates, gate => gate.waiting);
const trouble = agent => agent.state === 'lost' ? 2 : oldest(agent) > OLD_MILLIS ? 1 : 0;

function gateChip(gate) {
  return h('span.chip', {'data-tone': gate.waiting || gate.warning ? 'warn' : null, title: gate.warning},
    h('b', gate.name), gate.warning ? ` ${gate.warning}` : ` ${number(gate.inside)} inside${gate.waiting ? `, ${number(gate.waiting)} waiting` : ''}`);
}

function row(agent) {
  const {app, ...labels} = agent.labels;
  return h('tr', {'data-key': agent.instanceId},
    h('td', h('a', {href: `#/${query({selector: `name=${agent.name}`})}`}, agent.name)),
    h('td', badge(agent.state), agent.state === 'lost' && agent.lastSeenAt && h('span.muted', ' ', ago(agent.lastSeenAt))),
    h('td.muted', {title: agent.jdk}, agent.jdk.match(/^[\d.]*/)[0]),
    h('td', agent.gates.length ? agent.gates.slice(0, 6).map(gateChip) : h('span.muted', 'none'), agent.gates.length > 6 && h('span.muted', `+${agent.gates.length - 6}`)),
    h('td.num', {'data-tone': trouble(agent) === 1 ? 'warn' : null}, oldest(agent) ? millis(oldest(agent)) : '–'),
    h('td.muted', pairs(labels).join(' ')));
}

function apps(agents, state) {
  const byApp = [...Map.groupBy(agents, agent => agent.labels.app ?? '')].sort(([a], [b]) => a.localeCompare(b));
  const each = state.all ? Infinity : Math.max(3, Math.floor(ROWS / byApp.length));
  return h('.fleet', table(['Agent', 'State', 'JDK', 'Gates', 'Oldest work', 'Labels'], byApp.map(([app, members]) => {
    const selector = [state.selector, app ? `app=${app}` : '!app'].filter(part => part && part !== '*').join(',');
    const lost = members.filter(agent => agent.state === 'lost').length;
    members.sort((a, b) => trouble(b) - trouble(a) || a.name.localeCompare(b.name, 'en', {numeric: true}));
    return [
      h('tr.app', h('th', {colspan: 6, scope: 'rowgroup'}, h('b', app || 'No app'), ` ${count(members.length, 'agent')}${lost ? `, ${lost} lost` : ''}`)),
      members.slice(0, each).map(row),
      members.length > each && h('tr', h('td', {colspan: 6}, h('a', {href: `#/${query({selector, all: 'true'})}`}, `Show all ${number(members.length)}`))),
    ];
  })));
}

function firstSteps() {
  const url = location.origin + location.pathname.replace(/\/$/, '');
  return h('.empty', h('h2', 'No agent has joined yet'), h('p.muted', 'Start a JVM with the agent, and it appears here within a second.'),
    h('pre', `FLEETPOINT_COORDINATOR=${url} \\\nFLEETPOINT_LABELS=app=billing \\\n${caller.name ? 'FLEETPOINT_TOKEN=<a token with the role agent> \\\n' : ''}  java -javaagent:fleetpoint-agent.jar -jar billing.jar`));
}

function summary(agents, cluster) {
  const lost = agents.filter(agent => agent.state === 'lost').length;
  const age = agents.reduce((most, agent) => Math.max(most, oldest(agent)), 0);
  return h('.tiles',
    tile(number(agents.length - lost), 'agents connected'),
    tile(number(lost), 'lost', lost ? 'bad' : null),
    tile(number(sum(agents, waiting)), 'waiting at gates', sum(agents, waiting) ? 'warn' : null),
    tile(age ? millis(age) : '–', 'oldest work in flight', age > OLD_MILLIS ? 'warn' : null),
    h('.tile.nodes', h('div', cluster.nodes.map(node => h('p', {title: `${node.url ?? ''} ${node.version ?? ''}`}, h('strong', node.id), ' ', badge(node.role)))),
      h('span', `${count(cluster.nodes.length, 'coordinator')}, term ${cluster.term}`)));
}

export function fleetPage({element, state, remember, signal}) {
  const tiles = h('div');
  const list = h('div');
  const refused = refusal => refusal.passing || patch(list, complaint(refusal.message));
  async function refresh() {
    const {selector} = state;
    const cluster = await get('cluster');
    const {agents} = await get(`agents${query({selector, stale: cluster.leader ? '' : 'true'})}`);
    if (selector !== state.selector) return;
    patch(tiles, summary(agents, cluster));
    patch(list, agents.length ? apps(agents, state) : selector ? h('p.muted', 'No agent matches this selector.') : firstSteps());
  }
  let typing;
  const oninput = event => {
    clearTimeout(typing);
    remember(Object.assign(state, {selector: event.target.value.trim()}));
    typing = setTimeout(() => refresh().catch(refused), 250);
  };
  fill(element, h('header.page', h('h1', 'Fleet'), startButtons(() => state.selector)), tiles,
    card(null, h('.toolbar', h('input', {type: 'search', value: state.selector, oninput, 'aria-label': 'Selector', spellcheck: 'false', placeholder: 'app=billing, zone in (a,b), !canary'})), list));
  keepFresh(signal, refresh, refusal => void refused(refusal));
}
