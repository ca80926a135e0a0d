import { fetchJSON, type Endpoint } from '../core/http.js';
import { h, type Child } from '../view/dom.js';
import { formatter, intl } from '../view/format.js';
import type { Voice } from '../view/widgets.js';
import { createScreen } from './screen.js';

interface Call {
  name: string;
  arguments?: unknown;
  result?: unknown;
}

interface Step {
  at: string;
  instructions?: string;
  tools?: { name: string; description: string; inputSchema: unknown }[];
  unavailable?: { name: string; reason: string }[];
  messages?: { role: string; text?: string; calls?: Call[] }[];
  response?: { text?: string; calls?: Call[]; failed?: boolean };
  milliseconds?: number;
  usage?: Partial<Record<'input' | 'cached' | 'output' | 'reasoning', number>>;
}

/** The inspector: what each step sent to the model and got back, newest first. */
export function renderActivity(voice: Voice, endpoint: Endpoint): HTMLElement {
  const say = (key: string, values?: Record<string, string>) => voice.say(`panel.activity.${key}`, values);
  const { element, attempt } = createScreen(voice.say, 'activity');
  const count = formatter(voice, { type: 'integer' });
  const { locale, timeZone } = intl(voice);
  const clock = new Intl.DateTimeFormat(locale, { timeZone, timeStyle: 'medium' });

  function step({ at, instructions, tools, unavailable, messages, response, milliseconds, usage }: Step, index: number, all: Step[]): HTMLElement {
    const did = response?.failed ? say('failed') : response?.calls?.map(({ name }) => name).join(', ') || response?.text;
    const tokens = Object.fromEntries((['input', 'cached', 'output', 'reasoning'] as const).map((kind) => [kind, count(usage?.[kind] ?? 0)]));
    const summary = h('span', {}, h('bdi', {}, did || '–'), h('small', {}, `${clock.format(new Date(at))} · ${say('time', { milliseconds: count(Math.round(milliseconds ?? 0)) })}`));
    const section = <T>(key: string, items: T[] | undefined, render: (item: T) => Child[]) =>
      fold(`${say(key)} (${count(items?.length ?? 0)})`, () => items?.flatMap(render) ?? []);
    const body = () => [
      h('p', { part: 'field-hint' }, say('tokens', tokens)),
      fold(say('instructions'), () => [code(instructions ?? '')]),
      section('tools', tools, ({ name, description, inputSchema }) => [fold(name, () => [h('p', { dir: 'auto' }, description), code(inputSchema)])]),
      section('unavailable', unavailable, ({ name, reason }) => [h('p', { dir: 'auto' }, h('b', {}, name), ' ', reason)]),
      section('messages', messages, (message) => [h('b', {}, message.role), ...said(message)]),
      fold(say('response'), () => said(response ?? {}), true),
    ];
    const node = fold(summary, body, index === all.length - 1);
    node.part.add('step');
    return node;
  }

  attempt(async () => {
    const { steps } = await fetchJSON<{ steps: Step[] | null }>(endpoint, '/activity');
    element.append(...(steps?.length ? steps.map(step).reverse() : [h('p', { part: 'view-empty' }, say('empty'))]));
  });
  return element;
}

function said({ text, calls }: { text?: string; calls?: Call[] }): Child[] {
  return [
    text && code(text),
    ...(calls ?? []).flatMap((call) => [code(`${call.name}(${show(call.arguments)})`), !!call.result && code(`→ ${show(call.result)}`)]),
  ];
}

const show = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value ?? {}, null, 2));
const code = (value: unknown) => h('pre', { part: 'code', dir: 'ltr' }, show(value));

/** A disclosure that is filled when it is first opened: a step holds a whole history. */
function fold(summary: Child, body: () => Child[], open = false): HTMLElement {
  const element = h('details', { open }, h('summary', {}, summary));
  element.addEventListener('toggle', () => element.append(h('div', {}, ...body())), { once: true });
  return element;
}
