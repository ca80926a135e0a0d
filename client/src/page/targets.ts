import type { PageAction } from './api.js';

/** The control that carries an action's name as its `toolname`. */
export function markedControl(name: string): Element | null {
  return document.querySelector(`[toolname="${CSS.escape(name)}"]:not(form)`);
}

export function findTarget({ name, target }: PageAction): Element | undefined {
  const found = typeof target === 'string' ? document.querySelector(target) : typeof target === 'function' ? target() : target;
  return (found?.isConnected ? found : markedControl(name)) ?? undefined;
}

/** The key of the sentence that says why a person could not use an element. */
export function obstacle(element: Element): string | undefined {
  const box = element.getBoundingClientRect();
  if (!element.checkVisibility({ visibilityProperty: true }) || !(box.width || box.height)) return 'page.hidden';
  if (element.matches(':disabled') || element.closest('[aria-disabled=true],[inert]')) return 'page.disabled';
  if (document.querySelector('dialog:modal') && !element.closest('dialog:modal')) return 'page.covered';

  // What is scrolled away is not covered: the cursor brings it into view, and then this is asked again.
  const stack = document
    .elementsFromPoint(box.left + box.width / 2, box.top + box.height / 2)
    .filter((hit) => !hit.localName.startsWith('pageact-'));
  const top = stack[0];
  if (!top || !stack.some((hit) => element.contains(hit))) return;
  return element.contains(top) || top.closest('label')?.control === element ? undefined : 'page.covered';
}
