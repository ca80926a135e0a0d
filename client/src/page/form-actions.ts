// A plain <form toolname> as an action of the assistant. It needs no WebMCP.
import type { Say } from '../core/text.js';
import type { Result } from '../host.js';
import type { AgentSubmitEvent, Runtime } from './api.js';
import type { BrowserAction } from './browser-actions.js';
import { undoable } from './controls.js';
import { cursor, markActive, parkOnSubmit } from './cursor.js';
import { requestDocument } from './documents.js';
import { changedEditors, forgetEdits, isControl, wasEdited, type Control } from './editors.js';
import { contentsFor, elementsOf, paramsOf, submitterOf } from './form-fields.js';
import type { Input } from './params.js';
import { asResult, done, notDone, readAnswer } from './results.js';

export function formAction(runtime: Runtime, name: string, say: Say): BrowserAction | undefined {
  const form = document.querySelector<HTMLFormElement>(`form[toolname="${CSS.escape(name)}"][tooldescription]`);
  if (!form) return;
  return {
    name,
    description: form.getAttribute('tooldescription')!,
    effect: form.matches('[method=get i]') ? 'read' : 'write',
    params: paramsOf(form),
    target: form,
    available: () => !changedEditors(form).some(wasEdited) || say('page.unsaved'),
    run: () => undefined,
    perform: (input) => fillAndSubmit(runtime, form, input, say),
  };
}

async function fillAndSubmit(runtime: Runtime, form: HTMLFormElement, input: Input, say: Say): Promise<Result> {
  const contents = contentsFor(form, input);
  const filled = undoable(contents, notify);
  const controls = elementsOf(form).filter(isControl);
  const unmark = markActive(form);
  try {
    if (!(await cursor.fill(contents, notify))) return notDone('REFUSED', say('page.unsaved'));
    const undo = filled();
    const result = await submit();
    if (result.ran === 'no') undo();
    if (result.ran === 'yes') controls.forEach(forgetEdits);
    return result;
  } finally {
    unmark();
  }

  async function submit(): Promise<Result> {
    const button = submitterOf(form);
    const automatic = form.hasAttribute('toolautosubmit');
    const invalid = automatic && !form.matches('[novalidate]') ? controls.filter((control) => control.willValidate && !control.validity.valid) : [];
    if (invalid.length) {
      const fields = Object.fromEntries(invalid.map((control) => [control.name, control.validationMessage]));
      return { ...notDone('INVALID_PARAMS', say('page.invalid')), fields };
    }
    if (automatic) await cursor.press(button ?? form);
    else await parkOnSubmit(form, say);
    if (button?.matches(':disabled') || !form.isConnected) return notDone('ACTION_UNAVAILABLE', say('page.disabled'));

    const giveUp = new AbortController();
    const answer = nextSubmit(runtime, form, say, giveUp);
    if (automatic) {
      HTMLFormElement.prototype.requestSubmit.call(form, button);
      giveUp.abort();
    }
    return answer;
  }
}

function notify(control: Control): void {
  for (const type of ['input', 'change']) control.dispatchEvent(new Event(type, { bubbles: true }));
}

/** Gives the form's next submit event WebMCP's members, and reads its answer. A reset or Escape declines. */
function nextSubmit(runtime: Runtime, form: HTMLFormElement, say: Say, waiting: AbortController): Promise<Result> {
  const { signal } = waiting;
  return new Promise((resolve) => {
    let submitted = false;
    const decline = () => waiting.abort();
    const watch = setInterval(() => form.isConnected || decline(), 250);
    signal.addEventListener('abort', () => {
      clearInterval(watch);
      if (!submitted) resolve(notDone('DECLINED', say('page.declined')));
    });
    form.addEventListener('reset', decline, { signal });
    addEventListener('keydown', ({ key }) => key === 'Escape' && decline(), { signal, capture: true });

    addEventListener('submit', (event: AgentSubmitEvent) => {
      if (event.target !== form) return;
      submitted = true;
      waiting.abort();
      let answer: Promise<Result> | undefined;
      Object.defineProperties(event, {
        agentInvoked: { value: true },
        respondWith: { value: (given: unknown) => (answer = Promise.resolve(given).then(readAnswer)) },
      });
      afterHandlers(event, () => {
        // Leaving the page would lose the call's result, so the post is made from here.
        if (!event.defaultPrevented && event.eventPhase) answer = post(runtime, event, say);
        resolve(answer ?? done(say('page.submitted')));
      });
    }, { signal, capture: true });
  });
}

/** Calls back when the page's own handlers have seen an event: last in its dispatch, or later if they stop it. */
export function afterHandlers(event: Event, callback: () => void): void {
  const once = new AbortController();
  const finish = () => {
    if (once.signal.aborted) return;
    once.abort();
    callback();
  };
  addEventListener(event.type, (seen) => seen === event && finish(), { signal: once.signal });
  setTimeout(finish);
}

function post({ host }: Runtime, event: SubmitEvent, say: Say): Promise<Result> | undefined {
  const form = event.target as HTMLFormElement;
  const setting = (name: string) => event.submitter?.getAttribute('form' + name) ?? form.getAttribute(name) ?? '';
  const url = setting('action') ? new URL(setting('action'), document.baseURI) : new URL(location.href);
  const method = setting('method').toLowerCase();
  if (url.origin !== location.origin || method === 'dialog') return;
  event.preventDefault();

  const data = new FormData(form, event.submitter);
  const encoded = new URLSearchParams([...data].map(([name, value]) => [name, typeof value === 'string' ? value : value.name]));
  const writes = method === 'post';
  if (!writes) url.search = encoded.toString();
  const body = writes ? (setting('enctype') === 'multipart/form-data' ? data : encoded) : undefined;

  return requestDocument(url.href, { body }).then(({ status, url: landed, page }) => {
    const blocks = [...(page?.querySelectorAll('script[type="application/ld+json"]') ?? [])].flatMap((block): unknown[] => {
      try {
        return [JSON.parse(block.textContent)];
      } catch {
        return [];
      }
    });
    const result =
      blocks.map(asResult).find(Boolean) ??
      (status < 400 ? done(blocks.length ? blocks : say('page.submitted')) : notDone('FAILED', say('page.failed')));
    if (result.ran === 'no') return result;
    if (writes && result.ran === 'yes') HTMLFormElement.prototype.reset.call(form);
    const link = { url: landed.href, follow: result.ran === 'yes' && (!writes || landed.href !== url.href) };
    host.onRow({ action: '', label: '', status: 'done', touches: writes ? ['*'] : [], link });
    return result;
  });
}
