// What shows on every page: open pauses, and trouble in reaching the cluster.
import {releaseButton} from './actions.js';
import {get, keepFresh} from './api.js';
import {count, h, patch} from './dom.js';
import {millis, operationLink} from './words.js';

const SHOWN = 3;

function pauseBanner({operation, participants, leftMillis}, heardAt) {
  const left = Math.max(0, leftMillis - (performance.now() - heardAt));
  return h('.banner', {'data-key': operation.id},
    h('i.pulse'), operationLink(operation.id, `Pause ${operation.name ?? operation.id}`),
    h('span', `${operation.state === 'held' ? 'holds' : 'is stopping'} ${operation.gates.join(', ').replace('*', 'every gate')} on ${count(participants, 'agent')}${operation.selector === '*' ? '' : ` of ${operation.selector}`}`),
    h('b.end.num', operation.state !== 'held' ? '' : leftMillis === undefined ? 'time left unknown until it is renewed' : `${millis(Math.ceil(left / 1000) * 1000)} left`),
    releaseButton(operation, participants));
}

export function watchBanners(element, signIn) {
  let pauses = [];
  let heardAt = 0;
  let trouble = null;
  let others = [];
  const draw = () => patch(element,
    trouble && h('.banner.trouble', {role: 'alert', 'data-key': 'trouble'}, h('b', 'What you see may be out of date.'), h('span', trouble.message),
      trouble.status === 0 && others.map(node => h('a', {href: `${node.url}/${location.hash}`}, `Open on ${node.id}`))),
    pauses.slice(0, SHOWN).map(pause => pauseBanner(pause, heardAt)),
    pauses.length > SHOWN && h('.banner', h('a', {href: '#/operations'}, `${count(pauses.length - SHOWN, 'more pause')}`)));
  setInterval(draw, 250);
  keepFresh(new AbortController().signal, async () => {
    const cluster = await get('cluster');
    others = cluster.nodes.filter(node => node.id !== cluster.nodeId && /^https?:\/\//.test(node.url));
    pauses = (await get('pauses')).pauses;
    heardAt = performance.now();
    trouble = null;
  }, refusal => {
    if (refusal.status === 401) signIn(refusal);
    else trouble = refusal;
    return refusal.status === 401;
  });
}
