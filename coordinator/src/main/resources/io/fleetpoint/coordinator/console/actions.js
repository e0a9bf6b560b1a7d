// Everything that changes something. Each first says how many agents it will touch, and shows only to a role that may do it.
import {caller, get, may, query, send} from './api.js';
import {count, fill, h} from './dom.js';
import {forecastButton} from './forecast.js';
import {complaint} from './words.js';

const ADMIN_TYPES = ['heap-dump', 'set-flag', 'interrupt', 'exit'];
const DIAGNOSTICS = ['thread-dump', 'find-deadlocks', 'print-threads', 'classloader-stats', 'jcmd'];

export function roleFor({type, mode, params}) {
  if (ADMIN_TYPES.includes(type)) return 'admin';
  return DIAGNOSTICS.includes(type) && (mode ?? 'parallel') === 'parallel' && params?.locks !== 'true' ? 'diagnostics' : 'operator';
}

const field = (label, name, value, more) => h('label.field', label, h('input', {name, value, spellcheck: 'false', ...more}));

/** `effect` words what will happen, given the form's values; `act` does it, and returns the operation to show. */
function ask({title, verb, fields = [], effect, act}) {
  const said = h('p.effect', {role: 'status'});
  const failed = h('div');
  const go = h('button.primary', {disabled: true}, verb);
  const values = () => Object.fromEntries(new FormData(form));
  let key;
  let turn = 0;
  async function foresee() {
    const own = ++turn;
    go.disabled = true;
    key = crypto.getRandomValues(new Uint32Array(4)).join('-');
    const [text, possible] = await effect(values()).then(words => [words, true], refusal => [refusal.message, false]);
    if (own === turn) {
      said.textContent = text;
      go.disabled = !possible;
    }
  }
  async function onsubmit(event) {
    event.preventDefault();
    go.disabled = true;
    try {
      const {id} = await (await act(values(), key)).json();
      dialog.close();
      location.hash = `#/operations/${id}`;
    } catch (refusal) {
      fill(failed, complaint(refusal.message));
      go.disabled = false;
    }
  }
  const form = h('form', {onsubmit, oninput: foresee}, h('h2', title), fields, said, failed,
    h('.buttons', h('button', {type: 'button', onclick: () => dialog.close()}, 'Close'), go));
  const dialog = h('dialog', {'aria-label': title, onclose: () => dialog.remove()}, form);
  document.body.append(dialog);
  dialog.showModal();
  foresee();
}

async function matching(selector) {
  const {agents} = await get(`agents${query({selector})}`);
  if (!agents.length) throw new Error('No agent matches this selector.');
  return count(agents.length, 'agent');
}

/** `selected` gives the selector to start from. */
export function startButtons(selected) {
  const selector = () => field('Agents', 'selector', selected() || caller.selector, {required: true});
  const dump = () => ask({
    title: 'Take a thread dump', verb: 'Take the dump',
    fields: [selector(), field('Samples, half a second apart', 'samples', 3, {type: 'number', min: 1, max: 20, required: true})],
    effect: async form => `This reads the stacks of ${await matching(form.selector)}, and pauses none of their work.`,
    act: (form, key) => send('POST', 'operations', {key, body: {type: 'thread-dump', selector: form.selector, params: {samples: form.samples}}}),
  });
  const rehearse = () => ask({
    title: 'Rehearse a pause', verb: 'Stop and resume',
    fields: [selector(), field('Gates, with commas', 'gates', '*', {required: true}), field('Give up after', 'drainTimeout', '2s', {required: true})],
    effect: async form => `This stops gated work on ${await matching(form.selector)} until all have drained, then lets it go.`,
    act: (form, key) => send('POST', 'operations', {key, body: {
      type: 'force-safepoint', selector: form.selector, gates: form.gates.split(',').map(gate => gate.trim()), params: {drainTimeout: form.drainTimeout},
    }}),
  });
  return h('.buttons.end', may('operator') && forecastButton(() => selected() || caller.selector), may('operator') && h('button', {onclick: rehearse}, 'Rehearse a pause'), may('diagnostics') && h('button.primary', {onclick: dump}, 'Thread dump'));
}

export function releaseButton(operation, participants) {
  return may('operator') && operation.state === 'held' && h('button', {onclick: () => ask({
    title: `Release pause ${operation.id}`, verb: 'Release',
    effect: async () => `Work resumes on ${count(participants, 'agent')}, even if ${operation.requestedBy} has not finished with the pause.`,
    act: () => send('POST', `pauses/${operation.id}/release`, {patience: 40_000}),
  })}, 'Release');
}

export function cancelButton(operation) {
  return may(roleFor(operation)) && !operation.endedAt && h('button', {onclick: () => ask({
    title: `Cancel ${operation.type} ${operation.id}`, verb: 'Cancel it',
    effect: async () => {
      const {state, agents, requests} = await get(`operations/${operation.id}`);
      if (state === 'queued') return `It has touched no agent yet. This withdraws ${count(requests, 'request')}.`;
      return operation.type === 'pause' ? `Work resumes on ${count(agents.length, 'agent')}, and the pause will not be intact.`
        : `It covers ${count(agents.length, 'agent')}. What has started runs on; the rest never starts.`;
    },
    act: () => send('DELETE', `operations/${operation.id}`, {patience: 40_000}),
  })}, 'Cancel');
}
