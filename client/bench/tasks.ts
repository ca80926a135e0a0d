// How long the panel holds the main thread. It prints figures and asserts none:
// `npm run bench`. CPU time comes from Chromium's trace, so a busy machine does not inflate it.
import type { Page } from 'playwright-core';
import { it } from 'vitest';
import type { Transcript } from '../src/core/api.js';
import { setUp } from '../test/panel/visit.js';

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  dur?: number;
  tdur?: number;
}

const words = 'Here is **what I found** in `notes.txt`, with [a link](/other) and enough words to wrap a line or two.\n\n- The first point\n- The second point';
const visit = setUp();

async function measure(name: string, page: Page, work: () => Promise<unknown>): Promise<void> {
  const browser = page.context().browser()!;
  await browser.startTracing(page, { categories: ['devtools.timeline', 'disabled-by-default-devtools.timeline'] });
  await work();
  const { traceEvents } = JSON.parse((await browser.stopTracing()).toString()) as { traceEvents: TraceEvent[] };
  const main = traceEvents.find((event) => event.name === 'FireAnimationFrame')!;
  const tasks = traceEvents.filter((event) => event.name === 'RunTask' && event.pid === main.pid && event.tid === main.tid);
  const longest = (key: 'dur' | 'tdur') => (Math.max(...tasks.map((task) => task[key] ?? 0)) / 1000).toFixed(1);
  process.stdout.write(`${name}: longest task ${longest('tdur')} ms of CPU, ${longest('dur')} ms by the clock\n`);
}

/** Waits without Playwright's selectors, which would add tasks of their own. */
function shows(page: Page, selector: string, count = 1): Promise<unknown> {
  return page.evaluate(
    async ([selector, count]) => {
      const root = document.querySelector('pageact-panel')!.shadowRoot!;
      while (root.querySelectorAll(selector).length < count) await new Promise((later) => setTimeout(later, 100));
      for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
    },
    [selector, count] as const,
  );
}

it.each([
  ['A 2,000-delta reply', `stream ${words}`, ''],
  ['The same, held back and delivered at once', `stream ${words}`, 'buffer'],
  ['A 500-row table with its chart', 'call daily', ''],
])('%s', async (name, text, proxy) => {
  const { page, box, part } = await visit({ cookies: { proxy } });
  await part('welcome').waitFor();
  await box.fill(text);
  await measure(name, page, async () => {
    await page.keyboard.press('Enter');
    await shows(page, '[part="tools"]');
    if (text === 'call daily') await shows(page, 'tbody tr', 500);
  });
});

it('A 200-message transcript', async () => {
  const { page, button } = await visit({ cookies: { closed: '1' } });
  // The server sends 40 messages at a time, so this is five pages at once.
  const messages: Transcript['messages'] = Array.from({ length: 200 }, (_, i) => ({
    id: String(i),
    role: i % 2 ? 'assistant' : 'user',
    parts: [{ type: 'text', text: i % 2 ? words : `What is in note ${i}?` }],
  }));
  await page.route('**/transcript*', (route) => route.fulfill({ json: { messages, running: false } }));
  await button('Assistant').focus();
  await measure('Opening the panel on a 200-message transcript', page, async () => {
    await page.keyboard.press('Enter');
    await shows(page, '[part~="message"]', 200);
  });
});
