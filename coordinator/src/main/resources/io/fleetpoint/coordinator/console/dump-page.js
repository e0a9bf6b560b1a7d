// The entry point of a dump that was saved as one HTML file.
import {fill, h} from './dom.js';
import {dumpView} from './dump-view.js';

const source = document.getElementById('dump');
const saved = JSON.parse(source.textContent);
fill(document.querySelector('main'),
  h('header.page', h('h1', `Thread dump ${saved.id}`), h('span.muted', `${saved.selector} · ${saved.agents[0]?.takenAt ?? ''}`)),
  dumpView(saved, {idle: source.dataset.idle === 'true'}, () => {}));
