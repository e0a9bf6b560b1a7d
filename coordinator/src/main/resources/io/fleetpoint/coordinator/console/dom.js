// Building pages. Every string becomes a text node, so names from workers can never become markup.

/** h('td.num', {title}, child, ...): attributes named on* are listeners, and null, false and undefined are left out. */
export function h(spec, ...parts) {
  const [tag, ...classes] = spec.split('.');
  const element = document.createElement(tag || 'div');
  element.classList.add(...classes);
  for (const part of parts.flat(3)) {
    if (part === null || part === undefined || part === false) continue;
    if (part instanceof Node || typeof part !== 'object') element.append(part);
    else Object.entries(part).forEach(([name, value]) => assign(element, name, value));
  }
  return element;
}

function assign(element, name, value) {
  if (name.startsWith('on')) element[name] = value;
  else if (name === 'style') Object.assign(element.style, value);
  else if (value === true) element.setAttribute(name, '');
  else if (value !== false && value !== null && value !== undefined) element.setAttribute(name, value);
}

export const fill = (element, ...parts) => element.replaceChildren(...h('div', ...parts).childNodes);

/** As fill, but it changes only what differs, so that focus, selection and open details outlast a refresh. */
export function patch(element, ...parts) {
  (function merge(old, fresh) {
    const wanted = [...fresh.childNodes];
    [...old.childNodes].slice(wanted.length).forEach(node => node.remove());
    wanted.forEach((node, i) => {
      const kept = old.childNodes[i];
      if (!kept) return old.append(node);
      if (kept.nodeName !== node.nodeName || kept.dataset?.key !== node.dataset?.key) return kept.replaceWith(node);
      if (node instanceof Text) return kept.data === node.data || (kept.data = node.data);
      for (const name of new Set([...kept.getAttributeNames(), ...node.getAttributeNames()])) {
        if (name === 'open' || kept.getAttribute(name) === node.getAttribute(name)) continue;
        if (name === 'style') kept.style.cssText = node.style.cssText;
        else if (node.hasAttribute(name)) kept.setAttribute(name, node.getAttribute(name));
        else kept.removeAttribute(name);
      }
      kept.onclick = node.onclick;
      merge(kept, node);
    });
  })(element, h('div', ...parts));
}

export const number = n => n.toLocaleString('en-US');
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? '' : 's'}`;
export const sum = (list, value) => list.reduce((total, each) => total + value(each), 0);
export const badge = word => h('span.badge', {'data-state': word}, word);
export const card = (title, ...parts) => h('section.card', title && h('h2', title), ...parts);
export const tile = (value, label, tone) => h('.tile', {'data-tone': tone}, h('b', value), h('span', label));

/** A stack, with the frame that matters most marked. */
export function stack(frames, site) {
  return h('ol.stack', frames.map(frame => h(frame === site ? 'li.site' : 'li', frame)));
}

export function table(headings, rows) {
  return h('.scroll', h('table', h('thead', h('tr', headings.map(text => h('th', {scope: 'col'}, text)))), h('tbody', rows)));
}

/** Renders the first entries of a long list, and more on request. */
export function paged(entries, size, render, wrap = rendered => rendered) {
  const element = h('div');
  const show = shown => fill(element, wrap(entries.slice(0, shown).map(render)),
    shown < entries.length && h('button.more', {onclick: () => show(shown * 4)}, `Show more of ${number(entries.length)}`));
  show(size);
  return element;
}
