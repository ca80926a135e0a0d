import { morph } from './morph.js';
import { regionNames } from './regions.js';
import { requestDocument } from './documents.js';
import type { RefreshRequest } from './sync.js';

/** Fetches each source once and morphs its regions. It gives false if input got in the way. */
export async function renewRegions(regions: Element[], request: RefreshRequest, accepts: (page: Document) => boolean): Promise<boolean> {
  const outermost = regions.filter(
    (region) => !regions.some((other) => other !== region && other.contains(region) && sourceOf(other) === sourceOf(region)),
  );
  const sources = outermost.map(sourceOf);
  const pages = new Map(
    await Promise.all([...new Set(sources)].map(async (source) => [source, await fetchPage(source, request.signal)] as const)),
  );
  request.signal.throwIfAborted();
  if (request.blocked()) return false;

  outermost.forEach((region, i) => {
    const page = pages.get(sources[i]!);
    // The person may have gone on to another page meanwhile, with htmx or Turbo.
    if (!page || !accepts(page) || !region.isConnected || sourceOf(region) !== sources[i]) return;
    const fresh = counterpart(region, page);
    if (!fresh) return;
    morph(region, fresh);
    (window as { htmx?: { process?: (element: Element) => void } }).htmx?.process?.(region);
    region.dispatchEvent(new CustomEvent('pageact:replaced', { bubbles: true, detail: { touches: request.touches } }));
  });
  return true;
}

function sourceOf(region: Element): string {
  const source = region.getAttribute('data-region-src');
  const url = source ? new URL(source, document.baseURI) : new URL(location.href);
  url.hash = '';
  return url.href;
}

/** The page at source, or nothing if it is gone, off this origin, or leads somewhere else. */
async function fetchPage(source: string, signal: AbortSignal): Promise<Document | undefined> {
  const asked = new URL(source);
  if (asked.origin !== location.origin) return;
  const { status, url, page } = await requestDocument(source, { signal });
  if (status >= 500 || status === 429) throw new Error(`${asked.pathname} answered ${status}`);
  const place = ({ origin, pathname }: URL) => origin + pathname.replace(/\/$/, '');
  return status < 300 && place(url) === place(asked) ? page : undefined;
}

function counterpart(region: Element, page: Document): Element | undefined {
  const name = regionNames(region).join(' ');
  const named = (root: Document) => [...root.querySelectorAll('[data-region]')].filter((other) => regionNames(other).join(' ') === name);
  const candidates = named(page);
  const id = region.getAttribute('id');
  const byId = id && candidates.find((other) => other.getAttribute('id') === id);
  if (byId) return byId;

  const siblings = named(document).filter((other) => sourceOf(other) === sourceOf(region));
  if (candidates.length === siblings.length) return candidates[siblings.indexOf(region)];

  // A source of its own may send the content alone. Table rows do not parse outside a table.
  if (candidates.length || page.doctype || !region.hasAttribute('data-region-src') || region.matches('table,thead,tbody,tfoot,tr')) return;
  const wrapper = page.importNode(region);
  wrapper.append(...page.body.childNodes);
  return wrapper;
}
