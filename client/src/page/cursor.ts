// The pointer that shows the person what an agent is doing.
import type { Say } from '../core/text.js';
import { setContent, type Content } from './controls.js';
import type { Control } from './editors.js';
import { submitterOf } from './form-fields.js';

const css = `
:host { all: initial; }
[part=cursor] { position: fixed; inset: 0 auto auto 0; margin: 0; padding: 0; border: 0; background: none; overflow: visible;
  pointer-events: none; direction: ltr; color: var(--pageact-accent, #4353d9); transition: translate .24s cubic-bezier(.3, .7, .3, 1); }
svg { display: block; width: 24px; height: 24px; fill: currentColor; stroke: #fff; stroke-width: 1.5; stroke-linejoin: round;
  filter: drop-shadow(0 1px 2px #0005); transform-origin: 3px 3px; transition: scale .1s; }
.pressed svg { scale: .8; }
[part=caption] { position: absolute; top: 24px; left: 14px; width: max-content; max-width: min(260px, 45vw); padding: 6px 10px; border-radius: 8px;
  background: var(--pageact-accent, #4353d9); color: var(--pageact-on-accent, #fff); font: 500 13px/1.35 system-ui, sans-serif; box-shadow: 0 2px 8px #0003; }
[part=caption]:empty { padding: 0; }
.end [part=caption] { left: auto; right: 14px; }
.low [part=caption] { top: auto; bottom: 32px; }
@media (prefers-reduced-motion: reduce) { [part=cursor], svg { transition: none; } }`;

const travel = 240;
const mostTyping = 700;
let parts: { pointer: HTMLElement; caption: HTMLElement } | undefined;
let following: ReturnType<typeof setInterval> | undefined;
let leaving: ReturnType<typeof setTimeout> | undefined;

function build(): NonNullable<typeof parts> {
  const svg = (name: string) => document.createElementNS('http://www.w3.org/2000/svg', name);
  const [icon, arrow] = [svg('svg'), svg('path')];
  icon.setAttribute('viewBox', '0 0 24 24');
  icon.setAttribute('aria-hidden', 'true');
  arrow.setAttribute('d', 'M3 2.5 21 10l-7.6 3.2L10.5 21z');
  icon.append(arrow);

  const caption = Object.assign(document.createElement('div'), { part: 'caption', role: 'status', dir: 'auto' });
  // A popover is in the top layer, above the host's dialogs.
  const pointer = Object.assign(document.createElement('div'), { part: 'cursor', popover: 'manual' });
  pointer.append(icon, caption);

  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  const root = document.documentElement.appendChild(document.createElement('pageact-cursor')).attachShadow({ mode: 'open' });
  root.adoptedStyleSheets = [sheet];
  root.append(pointer);
  return { pointer, caption };
}

function animates(): boolean {
  return !document.hidden && !matchMedia('(prefers-reduced-motion: reduce)').matches;
}

async function wait(milliseconds: number): Promise<void> {
  if (animates()) await new Promise((resolve) => setTimeout(resolve, milliseconds));
}

async function moveTo(target: Element, words = ''): Promise<void> {
  if (!target.checkVisibility()) return;
  if (!parts?.pointer.isConnected) parts = build();
  const { pointer, caption } = parts;
  const place = () => {
    if (!target.isConnected) return hide();
    const box = target.getBoundingClientRect();
    const [x, y] = [box.left + Math.min(box.width * 0.7, 240), box.top + Math.min(box.height * 0.6, 40)];
    pointer.style.translate = `${x}px ${y}px`;
    pointer.classList.toggle('end', x > innerWidth / 2);
    pointer.classList.toggle('low', y > innerHeight - 80);
  };
  clearTimeout(leaving);
  clearInterval(following);
  target.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  place();
  following = setInterval(place, 100);
  pointer.togglePopover(true);
  caption.textContent = words;
  await wait(travel);
}

function hide(): void {
  clearInterval(following);
  clearTimeout(leaving);
  if (parts) parts.caption.textContent = '';
  leaving = setTimeout(() => parts?.pointer.isConnected && parts.pointer.togglePopover(false), 500);
}

async function press(target: Element): Promise<void> {
  await moveTo(target);
  parts?.pointer.classList.add('pressed');
  await wait(100);
  parts?.pointer.classList.remove('pressed');
}

/**
 * Types contents into their controls. Any key or click skips to the end, before it lands,
 * so that nobody edits or submits half a value. It gives false if the person then typed in one.
 */
async function fill(contents: [Control, Content][], notify?: (control: Control) => void): Promise<boolean> {
  const over = new AbortController();
  const left = new Map(contents);
  let undisturbed = true;
  const complete = (control: Control) => {
    if (!left.has(control)) return;
    setContent(control, left.get(control)!);
    left.delete(control);
    notify?.(control);
  };
  const skip = () => [...left.keys()].forEach(complete);
  const listening = { capture: true, signal: over.signal };
  for (const type of ['pointerdown', 'keydown', 'beforeinput', 'submit']) addEventListener(type, skip, listening);
  addEventListener('input', ({ isTrusted, target }) => (undisturbed &&= !(isTrusted && contents.some(([control]) => control === target))), listening);

  const typed = contents.filter(([control]) => /^(text|textarea|search|email|url|tel)$/.test(control.type) && animates());
  for (const [control] of typed) setContent(control, '');
  // A long form takes no longer than a short one.
  const deadline = Date.now() + 3 * (travel + mostTyping);
  for (const [control, content] of contents) {
    if (left.has(control) && Date.now() < deadline) await moveTo(control);
    const letters = typed.some(([other]) => other === control) ? [...String(content)] : [];
    const step = Math.ceil(letters.length / (mostTyping / 35));
    for (let n = step; n < letters.length && left.has(control) && Date.now() < deadline; n += step) {
      setContent(control, letters.slice(0, n).join(''));
      await wait(35);
    }
    complete(control);
  }
  over.abort();
  return undisturbed;
}

export const cursor = { animates, fill, press, hide };

/** Leaves the cursor on a form's button, for the person to press. */
export function parkOnSubmit(form: HTMLFormElement, say: Say): Promise<void> {
  const button = submitterOf(form);
  const name = button?.getAttribute('aria-label') || button?.textContent.trim() || button?.value || say('page.confirm');
  return moveTo(button ?? form, say('page.clickToConfirm', { button: name }));
}

/** Mirrors `:tool-form-active` and `:tool-submit-active` as attributes, until the returned function is called. */
export function markActive(form: HTMLFormElement): () => void {
  const button = submitterOf(form);
  const mark = (on: boolean) => {
    form.toggleAttribute('data-tool-form-active', on);
    button?.toggleAttribute('data-tool-submit-active', on);
  };
  mark(true);
  return () => mark(false);
}
