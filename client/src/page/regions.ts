import { changedEditors, holdsWork, wasEdited } from './editors.js';
import type { RefreshRequest, Stale } from './sync.js';

/** The names in an element's data-region. */
export function regionNames(region: Element): string[] {
  return region.getAttribute('data-region')?.match(/\S+/g) ?? [];
}

export function touchedRegions(touches: string[]): Element[] {
  return [...document.querySelectorAll('[data-region]')].filter(
    (region) => touches.includes('*') || regionNames(region).some((name) => name === '*' || touches.includes(name)),
  );
}

/** Whether refreshing, or following a link, has to wait for unsaved input. */
export function blockedByInput({ touches, follow }: Stale): boolean {
  const regions = touchedRegions(touches);
  if (!follow && !regions.length) return false;
  return changedEditors(document).some((editor) =>
    follow ? holdsWork(editor) || wasEdited(editor) && !!editor.closest('[data-region]')
      : wasEdited(editor) && (holdsWork(editor) || regions.some((region) => region.contains(editor))),
  );
}

/**
 * Announces each touched region as stale, and renews those whose event nobody
 * cancelled. `accepts` may turn down a fetched page. It gives false if input got in the way.
 */
export async function refreshRegions(request: RefreshRequest, accepts: (page: Document) => boolean = () => true): Promise<boolean> {
  const detail = { touches: request.touches };
  const ours = touchedRegions(request.touches).filter((region) =>
    region.dispatchEvent(new CustomEvent('pageact:stale', { bubbles: true, cancelable: true, detail })),
  );
  return !ours.length || (await import('./renew.js')).renewRegions(ours, request, accepts);
}
