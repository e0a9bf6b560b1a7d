// How a pause or another stop went: who was in the way, and each agent's timeline.
import {badge, card, count, h, number, paged,  stack, table, tile} from './dom.js';
import {millis} from './words.js';

const VERDICTS = {
  intact: ['good', 'every agent confirms an unbroken hold'],
  broken: ['bad', 'work may have run during the pause'],
  unconfirmed: ['warn', 'an agent did not confirm its hold'],
  aborted: ['bad', 'the fleet was never held'],
};
/** A long hold is drawn this many times as long as the slowest drain and resume, which would otherwise vanish. */
const LONGEST_HOLD = 1.5;

export function stragglers(late) {
  return late.length > 0 && card('In the way', paged(late, 10, (each, i) => h('details.finding', {open: i < 2},
    h('summary', h('span.badge', {'data-state': 'failed'}, 'straggler'), h('b', each.agent),
      h('span.reason', `"${each.thread}" had been inside ${each.gate} for ${millis(each.ageMillis)}`)),
    stack(each.stack, each.stack.find(frame => !/^(\S+\/)?(java|jdk|sun)\./.test(frame))))));
}

export function stopTiles(operation) {
  const [tone, meaning] = VERDICTS[operation.verdict] ?? [];
  const timings = operation.timings ?? {};
  return h('.tiles',
    meaning && h('.tile.wide', {'data-tone': tone === 'good' && (operation.refused || operation.error) ? 'warn' : tone}, h('b', operation.verdict),
      h('span', meaning, operation.refused > 0 && `; ${count(operation.refused, 'piece')} of work refused`)),
    tile(millis(timings.reachingMillis), 'to drain'),
    tile(millis(timings.heldMillis), 'held'),
    tile(millis(timings.stoppedMillis), 'stopped in all'),
    tile(number(operation.waited), 'waited at gates'),
    tile(number(operation.refused), 'turned away', operation.refused ? 'bad' : null));
}

export function timeline(accounts) {
  const moving = account => account.drainingMillis === undefined ? Infinity : account.drainingMillis + account.resumingMillis;
  const timed = accounts.filter(account => moving(account) < Infinity);
  const most = value => timed.reduce((largest, account) => Math.max(largest, value(account)), 0.001);
  const squeeze = Math.min(1, LONGEST_HOLD * most(moving) / most(account => account.heldMillis));
  const scale = 100 / most(account => moving(account) + account.heldMillis * squeeze);
  const part = (phase, value, factor = 1) => value > 0 && h('i', {'data-phase': phase, title: `${phase}: ${millis(value)}`, style: {width: `${value * factor * scale}%`}});
  const row = account => h('tr',
    h('td', h('b', account.name), account.late && h('span.muted', ' joined late')),
    h('td', badge(account.verdict)),
    h('td.track', moving(account) < Infinity && h('.bar', part('draining', account.drainingMillis), part('held', account.heldMillis, squeeze), part('resuming', account.resumingMillis)),
      [account.detail, ...account.hookFailures, ...account.warnings ?? []].filter(Boolean).map(text => h('p.muted', text))),
    [account.drainingMillis, account.heldMillis, account.resumingMillis].map(value => h('td.num', millis(value))));
  return accounts.length > 0 && card('Timeline',
    h('.toolbar', h('span.muted', `${count(accounts.length, 'agent')}, slowest first, each by its own clock.${squeeze < 1 ? ' The hold is drawn shortened.' : ''}`),
      h('span.legend.end', ['draining', 'held', 'resuming'].map(phase => h('span', h('i', {'data-phase': phase}), phase)))),
    paged(accounts.toSorted((a, b) => moving(b) - moving(a) || 0), 50, row, rows => table(['Agent', 'Verdict', '', 'Draining', 'Held', 'Resuming'], rows)));
}
