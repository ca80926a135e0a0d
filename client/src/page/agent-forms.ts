// Shows a browser agent's work in the page's own declarative forms.
import type { AgentSubmitEvent, Runtime } from './api.js';
import { contentOf } from './controls.js';
import { cursor, markActive, parkOnSubmit } from './cursor.js';
import { changedEditors, isControl } from './editors.js';
import { afterHandlers } from './form-actions.js';
import { submitterOf } from './form-fields.js';

export async function showAgentForms(runtime: Runtime, context: EventTarget): Promise<void> {
  const say = await runtime.text();
  const active = new Map<HTMLFormElement, () => void>();

  function begin(form: HTMLFormElement): Promise<boolean> {
    end(form);
    active.set(form, markActive(form));
    // The browser has already filled the fields, so typing them again changes nothing.
    return cursor.fill(changedEditors(form).filter(isControl).map((control) => [control, contentOf(control)]));
  }

  function end(form: unknown): void {
    const unmark = active.get(form as HTMLFormElement);
    if (!unmark) return;
    active.delete(form as HTMLFormElement);
    unmark();
    cursor.hide();
  }

  function formOf(event: Event): HTMLFormElement | null {
    return document.querySelector(`form[toolname="${CSS.escape((event as Event & { toolName: string }).toolName)}"]`);
  }

  async function typeAndPark(form: HTMLFormElement): Promise<void> {
    await begin(form);
    if (active.has(form)) await parkOnSubmit(form, say);
  }

  async function typeAndSubmit(form: HTMLFormElement): Promise<void> {
    const button = submitterOf(form);
    await begin(form);
    await cursor.press(button ?? form);
    // The call is still open, so this submit is the agent's too, and its answer is the one that counts.
    if (active.has(form)) HTMLFormElement.prototype.requestSubmit.call(form, button);
    end(form);
  }

  context.addEventListener('toolactivated', (event) => {
    const form = formOf(event);
    if (form && !form.hasAttribute('toolautosubmit')) void typeAndPark(form);
  });
  context.addEventListener('toolcancel', (event) => end(formOf(event)));
  addEventListener('reset', ({ target }) => end(target), true);

  addEventListener('submit', (event: AgentSubmitEvent) => {
    // The assistant's calls bring their own members, and their own cursor.
    if (!event.agentInvoked || Object.hasOwn(event, 'agentInvoked')) return;
    const form = event.target as HTMLFormElement;
    const respond = event.respondWith!.bind(event);
    // A polyfill has no such selector, and would not take a second submit for the agent's.
    if (form.hasAttribute('toolautosubmit') && !active.has(form) && CSS.supports('selector(:tool-form-active)') && cursor.animates()) {
      event.preventDefault();
      event.stopImmediatePropagation();
      respond(new Promise(() => undefined));
      return void typeAndSubmit(form);
    }
    end(form);

    // htmx and Turbo cancel the event and never answer, which the browser reports as the site's fault.
    let answered = false;
    event.respondWith = (result) => {
      answered = true;
      respond(result);
    };
    afterHandlers(event, () => {
      if (event.eventPhase && event.defaultPrevented && !answered) respond(Promise.resolve(say('page.submitted')));
    });
  }, true);
}
