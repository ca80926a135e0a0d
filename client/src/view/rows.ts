import type { Row } from '../host.js';
import { h, icon } from './dom.js';
import { icons, sameSite, setChildren, type Voice } from './widgets.js';

const marks = { running: icons.spinner, done: icons.check, refused: icons.barred, failed: icons.alert, declined: icons.barred, ended: icons.dash };

/** A list, and a function that shows rows in it and rebuilds only those that changed. */
export function createRows({ say }: Voice): { element: HTMLElement; update: (rows: Row[]) => void } {
  const element = h('ol', { part: 'rows' });
  let items: { state: string; node: HTMLElement }[] = [];

  function item({ label, status, effect, note, link }: Row): HTMLElement {
    const href = link && sameSite(link.url);
    return h(
      'li',
      { part: `row row-${status}`, 'data-status': status, 'data-effect': effect },
      icon(marks[status]),
      h('span', {}, h('bdi', {}, label), note && note !== label && h('span', { part: 'row-note' }, h('bdi', {}, note))),
      href && h('a', { part: 'link', href }, say('panel.row.open')),
    );
  }

  return {
    element,
    update(rows) {
      items = rows.map((row, i) => {
        const state = JSON.stringify(row);
        return items[i]?.state === state ? items[i] : { state, node: item(row) };
      });
      setChildren(element, items.map(({ node }) => node));
    },
  };
}
