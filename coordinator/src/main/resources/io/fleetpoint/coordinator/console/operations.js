// What runs, what is queued, and what has ended.
import {cancelButton, startButtons} from './actions.js';
import {get, keepFresh, query} from './api.js';
import {badge, card, fill, h, patch, table} from './dom.js';
import {ago, complaint, millis, operationLink, selection} from './words.js';

const PRIORITIES = ['high', 'normal', 'low'];
const QUEUE_ROWS = 100;

/** Stops go before the rest; then priority, then arrival. */
const turnOrder = (a, b) => (b.mode === 'safepoint') - (a.mode === 'safepoint')
  || PRIORITIES.indexOf(a.priority) - PRIORITIES.indexOf(b.priority) || a.id - b.id;

function notes(operation, all) {
  const sharers = all.filter(other => other.id !== operation.id && operation.safepointId && other.safepointId === operation.safepointId && !other.within);
  return [
    operation.refused > 0 && h('span.badge', {'data-state': 'failed'}, `${operation.refused} refused`),
    operation.requests > 1 && h('span.chip', `${operation.requests} requests merged`),
    operation.within ? h('span.chip', 'within ', operationLink(operation.within))
      : sharers.length > 0 && h('span.chip', 'shares a stop with', sharers.map(other => [' ', operationLink(other.id)])),
    operation.priority !== 'normal' && h('span.chip', `${operation.priority} priority`),
    h('span.muted', operation.reason),
  ];
}

function list(operations, all) {
  return h('.operations', table(['Operation', 'State', 'Agents', 'Asked', 'By', 'Stopped for', 'Notes', ''], operations.map(operation => h('tr', {'data-key': operation.id},
    h('td', operationLink(operation.id, [operation.type, h('span.muted', ` #${operation.id}`)])),
    h('td', {title: operation.error}, badge(operation.verdict ?? operation.state)),
    h('td', selection(operation.selector)),
    h('td', ago(operation.createdAt)),
    h('td.muted', {title: operation.requestedBy}, operation.requestedBy.replace(/ at .*/, '')),
    h('td.num', millis(operation.timings?.stoppedMillis)),
    h('td', notes(operation, all)),
    h('td', cancelButton(operation))))));
}

export function operationsPage({element, state, signal}) {
  const lists = h('div');
  const page = fields => get(`operations${query(fields)}`);
  fill(element, h('header.page', h('h1', 'Operations'), startButtons(() => '')), lists);
  keepFresh(signal, async () => {
    const [queued, held, running, history] = await Promise.all([
      page({state: 'queued', limit: 1000}), page({state: 'held'}), page({state: 'running'}), page({cursor: state.cursor})]);
    const active = [...held.operations, ...running.operations];
    const ended = history.operations.filter(operation => operation.endedAt);
    const queue = queued.operations.sort(turnOrder);
    patch(lists,
      card('Running', active.length ? list(active, active) : h('p.muted', 'Nothing is running.')),
      card('Queue', queue.length ? list(queue.slice(0, QUEUE_ROWS), []) : h('p.muted', 'Nothing is waiting.'),
        queue.length > QUEUE_ROWS && h('p.muted', `The first ${QUEUE_ROWS} of ${queued.next ? 'the newest ' : ''}${queue.length}.`)),
      card('History', ended.length ? list(ended, ended) : h('p.muted', 'Nothing has ended yet.'),
        history.next && h('p', h('a', {href: `#/operations${query({cursor: history.next})}`}, 'Older'))));
  }, refusal => void (refusal.passing || patch(lists, complaint(refusal.message))));
}
