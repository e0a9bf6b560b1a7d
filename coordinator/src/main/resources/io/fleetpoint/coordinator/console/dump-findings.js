// What is wrong in a dump, worst first.
import {card, count, h, paged, stack} from './dom.js';

function finding(tone, label, agent, text, ...details) {
  const heading = [h('span.badge', {'data-state': tone}, label), agent, h('span.reason', text)];
  return details.some(Boolean)
    ? h('details.finding', h('summary', heading), details)
    : h('.finding', h('.summary', heading));
}

/** `choose` is called with the name of an agent that the reader wants to see against its peers. */
export function findings(dump, choose) {
  const agent = name => h('button.link', {onclick: () => choose(name)}, name);
  const gaps = Map.groupBy(dump.agents.flatMap(each => each.gaps.map(gap => [gap, each.name])), ([gap]) => gap);
  const all = [
    ...dump.silent.map(each => () => finding('lost', 'silent', h('b', each.name), each.reason)),
    ...dump.deadlocks.map(each => () => finding('failed', 'deadlock', agent(each.agent),
      `${each.threads.map(name => `"${name}"`).join(' and ')} wait for each other${each.timed ? ', with a timeout' : ''}`,
      each.waits.map(wait => [h('p', `"${wait.thread}" waits for ${wait.lock}, held by "${wait.heldBy}"`), stack(wait.frames, wait.at)]))),
    ...dump.outliers.flatMap(each => [each.reason, ...each.also].slice(each.kind === 'deadlock' ? 1 : 0)
      .map(reason => () => finding('partial', 'outlier', agent(each.agent), reason))),
    ...dump.blockers.slice(0, 5).map(each => () => finding('running', 'blocker', agent(each.agent),
      `"${each.thread}" holds up ${count(each.blocked, 'thread')} with ${each.holds.join(', ')}`, stack(each.frames, each.at))),
    ...[...gaps].map(([gap, agents]) => () => finding('queued', 'incomplete', h('b', agents.length > 1 ? count(agents.length, 'agent') : agents[0][1]), gap)),
  ];
  return card('Findings', all.length
    ? paged(all, 12, render => render())
    : h('p.healthy', 'Every agent answered, nothing is deadlocked, and no replica differs from its peers.'));
}
