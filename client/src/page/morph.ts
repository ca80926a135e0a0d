import { morph as morphNodes } from 'morphlex';
import { contentOf, setContent } from './controls.js';
import { changedEditors, forgetEdits, isControl } from './editors.js';

const keyPrefix = 'pageact-key ';
/** These are the live page's state, which the server's copy knows nothing of. */
const ownAttributes = /^(open|nonce|data-region-(src|active)|data-tool-(form|submit)-active)$/;

/** Makes region look like fresh, in place, so that listeners, focus, scroll and input stay. */
export function morph(region: Element, fresh: Element): void {
  // A nonce is good for one response only. With scripting off, noscript's content parses as elements.
  for (const inert of fresh.querySelectorAll('script:not([type$=json]),style[nonce],noscript > *')) inert.remove();

  const unsaved = changedEditors(region);
  const contents = unsaved.filter(isControl).map((control) => [control, contentOf(control)] as const);
  const restoreFocus = rememberFocus(region);
  addKeys(region);
  addKeys(fresh);
  try {
    morphNodes(region, fresh, {
      beforeNodeVisited(old, next) {
        if (isControl(old) || !unsaved.includes(old as HTMLElement)) return true;
        if (old.textContent === next.textContent) forgetEdits(old as HTMLElement);
        return false;
      },
      beforeNodeRemoved: (old) =>
        !(old instanceof Element && old.matches('style[nonce],script[data-pageact]')) && !unsaved.some((editor) => old.contains(editor)),
      beforeAttributeUpdated: (old, name) =>
        !(ownAttributes.test(name) || (name === 'toolname' && old.matches('[data-toolname]:not([toolname])'))),
    });
  } finally {
    for (const keyed of region.querySelectorAll(`[id^="${keyPrefix}"]`)) keyed.removeAttribute('id');
    for (const [control, content] of contents) setContent(control, content);
    restoreFocus();
  }
}

/**
 * Lends an id to records, forms and fields that have none. Matched by position,
 * one record's row, with its listeners and input, would become another's.
 */
function addKeys(root: Element): void {
  const seen = new Map<string, number>();
  for (const element of root.querySelectorAll(':is([data-record],[data-id],form,input,select,textarea):not([id])')) {
    const own = ['data-record', 'data-id', 'action', 'name'].map((name) => element.getAttribute(name)).find(Boolean);
    const owner = element.parentElement?.closest('[id]');
    const within = owner && owner !== root && root.contains(owner) ? owner.getAttribute('id') : '';
    const key = [within, element.localName, own].join();
    seen.set(key, (seen.get(key) ?? 0) + 1);
    element.setAttribute('id', `${keyPrefix}${key},${seen.get(key)}`);
  }
}

function rememberFocus(region: Element): () => void {
  const active = document.activeElement;
  if (!(active instanceof HTMLElement && region.contains(active))) return () => undefined;
  const field = active as HTMLInputElement;
  const { selectionStart, selectionEnd, selectionDirection, scrollTop } = field;
  return () => {
    if (document.activeElement !== active) active.focus({ preventScroll: true });
    // Reading gives null for the types that have no selection, and setting it then throws.
    if (field.selectionStart != null) field.setSelectionRange(selectionStart, selectionEnd, selectionDirection ?? undefined);
    active.scrollTop = scrollTop;
  };
}
