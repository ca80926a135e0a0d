// A model's text can be steered by any record that it read. So it becomes only
// the elements named here: no HTML, no image, and no link that leaves the site.
import type { MarkedToken, Token, Tokens } from 'marked';
import { lexBlocks } from './blocks.js';
import { h, type Child } from './dom.js';
import { sameSite, setChildren } from './widgets.js';

/** Characters added in one frame, so that a long reply that comes at once never holds up the page. */
const stride = 2000;

/** An element, and a function that shows text in it and rebuilds only the blocks that changed. */
export function createMarkdown(): { element: HTMLElement; update: (text: string) => void } {
  const element = h('div', { part: 'text' });
  let shown = '';
  let tokens: Token[] = [];
  let nodes: Child[] = [];
  let frame = 0;

  function update(text: string): void {
    cancelAnimationFrame(frame);
    if (text === shown) return;
    shown = text.slice(0, shown.length + stride);
    try {
      const next = lexBlocks(shown, tokens);
      const same = (token: Token, i: number) => token === tokens[i] || JSON.stringify(token) === JSON.stringify(tokens[i]);
      nodes = next.map((token, i) => (same(token, i) ? nodes[i] : block(token)));
      tokens = next;
    } catch {
      [shown, tokens, nodes] = [text, [], [h('p', { dir: 'auto' }, text)]]; // Nested too deep.
    }
    setChildren(element, nodes);
    if (shown !== text) frame = requestAnimationFrame(() => update(text));
  }

  return { element, update };
}

function block(token: Token): Child {
  const node = token.type === 'html' ? h('p', {}, token.raw) : render(token);
  if (node instanceof HTMLElement) node.dir ||= 'auto';
  return node;
}

const all = (tokens: Token[]): Child[] => tokens.map(render);

function render(any: Token): Child {
  const token = any as MarkedToken;
  switch (token.type) {
    case 'space':
    case 'def':
      return;
    case 'paragraph':
      return h('p', {}, ...all(token.tokens));
    case 'heading':
      // One level, under the panel's own heading, whatever the model's outline.
      return h('h3', { 'data-depth': token.depth }, ...all(token.tokens));
    case 'blockquote':
    case 'strong':
    case 'em':
    case 'del':
      return h(token.type, {}, ...all(token.tokens));
    case 'hr':
    case 'br':
      return h(token.type);
    case 'code':
      return h('pre', { part: 'code', dir: 'ltr', tabindex: 0 }, h('code', {}, token.text));
    case 'codespan':
      return h('code', {}, token.text);
    case 'list':
      return token.ordered ? h('ol', { start: token.start }, ...all(token.items)) : h('ul', {}, ...all(token.items));
    case 'list_item':
      return h('li', { 'data-task': token.task }, ...all(token.tokens));
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ ';
    case 'table':
      return table(token);
    case 'link': {
      const href = sameSite(decode(token.href));
      return href ? h('a', { part: 'link', href }, ...all(token.tokens)) : address(token);
    }
    case 'image':
      return address(token);
    case 'text':
      return token.tokens ? h('span', {}, ...all(token.tokens)) : decode(token.text);
    case 'escape':
      return token.text;
    default:
      return token.raw;
  }
}

function address({ href, text, tokens }: Tokens.Link | Tokens.Image): Child {
  const plain = h('bdi', { part: 'address', dir: 'ltr' }, decode(href));
  const labelled = text && text !== href && `mailto:${text}` !== href;
  return labelled ? h('span', {}, ...all(tokens), ' (', plain, ')') : text.includes('@') ? text : plain;
}

function table({ header, rows }: Tokens.Table): HTMLElement {
  const line = (cells: Tokens.TableCell[]) =>
    h('tr', {}, ...cells.map(({ header, text, align, tokens }) => h(header && text ? 'th' : 'td', { 'data-align': align ?? false }, ...all(tokens))));
  return h('div', { part: 'scroller', tabindex: 0 }, h('table', {}, h('thead', {}, line(header)), h('tbody', {}, ...rows.map(line))));
}

// The lexer decodes numeric references, and leaves named ones to an HTML parser.
const entities: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: '\u00a0', ndash: '–', mdash: '—' };

function decode(text: string): string {
  return text.replace(/&(\w+);/g, (whole, name: string) => (Object.hasOwn(entities, name) ? entities[name]! : whole));
}
