import type { Card, CardAnswer } from '../host.js';
import { button, h } from './dom.js';
import { answerButton } from './gesture.js';
import { uniqueId, type Voice } from './widgets.js';

export function renderCard({ say }: Voice, card: Card, onAnswer: (answer: CardAnswer) => void): HTMLElement {
  const id = uniqueId();
  const reason = h('input', { part: 'input', dir: 'auto', maxlength: 500, autocomplete: 'off' });
  const explain = button(
    'quiet',
    () => {
      explain.remove();
      buttons.before(h('label', { part: 'field' }, h('span', {}, say('panel.card.reason')), reason));
      reason.focus();
    },
    say('panel.card.explain'),
  );
  const decline = () => onAnswer({ approved: false, ...(reason.value.trim() && { reason: reason.value.trim() }) });
  const buttons = h(
    'div',
    { part: 'buttons' },
    explain,
    answerButton('button decline', card.decline, decline),
    answerButton('button primary confirm', card.confirm, () => onAnswer({ approved: true }), true),
  );

  function fact({ label, value }: { label: string; value: string }): HTMLElement {
    const long = value.length > 280 || value.split('\n').length > 5;
    const text = h('bdi', { part: 'card-value', 'data-folded': long }, value);
    const toggle = button(
      'quiet',
      () => (toggle.textContent = say(text.toggleAttribute('data-folded') ? 'panel.card.more' : 'panel.card.less')),
      say('panel.card.more'),
    );
    return h('div', {}, h('dt', {}, h('bdi', {}, label)), h('dd', {}, text, long && toggle));
  }

  return h(
    'div',
    { part: 'card', role: 'group', 'aria-labelledby': id, 'data-effect': card.effect, tabindex: -1 },
    h('p', { part: 'card-title', id }, h('bdi', {}, card.title)),
    !!card.summary?.length && h('dl', { part: 'card-summary' }, ...card.summary.map(fact)),
    buttons,
  );
}
