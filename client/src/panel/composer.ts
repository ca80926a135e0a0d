import type { Conversation } from '../core/conversation.js';
import { textOf, type Message } from '../core/message.js';
import type { Say } from '../core/text.js';
import type { Config } from '../host.js';
import { button, h } from '../view/dom.js';
import { iconButton } from '../view/widgets.js';
import { onKey } from './keys.js';
import { remember } from './memory.js';

export interface Composer {
  element: HTMLElement;
  input: HTMLTextAreaElement;
  /** Sends words that are not the draft. */
  send: (text: string) => void;
  edit: (message?: Message) => void;
  /** Has words wait for a thread that is being opened. */
  holdUntil: (opened: Promise<void>) => void;
  update: () => void;
}

/** The text box. Words leave storage only when the server has them, and come back if it refuses. */
export function createComposer(config: Config, say: Say, conversation: () => Conversation, onSend: () => void): Composer {
  const memory = remember(config);
  let unconfirmed = memory.sending;
  /** The message being edited, and the draft that it displaced. */
  let editing: { id: string; draft: string } | undefined;
  /** Enter was pressed during a reply. */
  let queued = false;
  let opening: Promise<void> | undefined;

  const input = h('textarea', { part: 'composer-input', rows: 1, 'aria-label': say('panel.message'), placeholder: say('panel.placeholder'), enterkeyhint: 'send' });
  const sendButton = iconButton('send', say('panel.send'), submit, 'send');
  const stopButton = iconButton('stop', say('panel.stop'), stop, 'stop');
  const hint = h('span', { role: 'status' });
  const cancel = button('quiet', () => edit(), say('panel.cancel'));
  const element = h('div', { part: 'composer' }, h('div', { part: 'composer-hint' }, hint, cancel), h('div', { part: 'composer-box' }, input, sendButton, stopButton));

  const join = (...texts: (string | undefined)[]) => texts.filter(Boolean).join('\n\n');

  function write(text: string): void {
    if (input.value !== text) input.value = text;
    input.dir = text ? 'auto' : '';
    queued = false;
    remember(config, { draft: join(editing?.draft, text) });
    update();
  }

  function edit(message?: Message): void {
    if (!message && !editing) return;
    const draft = editing?.draft ?? input.value;
    editing = message && { id: message.id, draft };
    write(message ? textOf(message) : draft);
    input.focus();
  }

  function submit(): void {
    const text = input.value.trim();
    if (!text) return input.focus();
    if (conversation().state.busy) {
      queued = true;
      return update();
    }
    const { id, draft = '' } = editing ?? {};
    editing = undefined;
    write(draft);
    void send(text, id);
  }

  async function send(text: string, replacing?: string): Promise<void> {
    remember(config, { sending: text });
    input.focus();
    onSend();
    await opening;
    const taken = await conversation().send(text, replacing);
    remember(config, { sending: undefined });
    if (!taken) write(join(text, input.value));
  }

  function stop({ detail }: MouseEvent): void {
    if (detail > 1) return; // The second half of a double click on Send.
    queued = false;
    input.focus();
    void conversation().stop();
  }

  function update(): void {
    const { busy, loaded, problem, question, messages } = conversation().state;
    if (unconfirmed && (loaded || problem)) {
      // The last page went away before the server answered.
      const text = unconfirmed;
      const last = messages.findLast(({ role }) => role === 'user');
      unconfirmed = undefined;
      remember(config, { sending: undefined });
      if (!last || textOf(last).trim() !== text) write(join(text, input.value));
    }
    if (queued && !busy) {
      queued = false;
      // New words would pass over a card that the person has not seen.
      if (!problem && !question) return submit();
    }
    sendButton.hidden = busy;
    sendButton.toggleAttribute('data-empty', !input.value.trim());
    stopButton.hidden = !busy;
    cancel.hidden = !editing;
    const note = queued ? say('panel.queued') : editing ? say('panel.editing') : '';
    if (hint.textContent !== note) hint.textContent = note;
  }

  input.value = memory.draft ?? '';
  input.dir = input.value ? 'auto' : '';
  input.addEventListener('input', () => write(input.value));
  onKey(input, (event) => {
    if (event.key === 'Enter' && !event.shiftKey) submit();
    else if (event.key === 'Escape' && editing) edit();
    else return;
    event.preventDefault();
  });
  return { element, input, edit, update, send: (text) => void send(text), holdUntil: (opened) => void (opening = opened) };
}
