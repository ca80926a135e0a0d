import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { AxeResults } from 'axe-core';
import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { describeInChromium } from '../support/index.js';
import { fixture, quiet, useApp } from './harness.js';

const source = (path: string) => readFileSync(createRequire(import.meta.url).resolve(path), 'utf8');
const notes = (page: Page) => page.locator('li [data-field]').allInnerTexts();

async function violations(page: Page): Promise<string[]> {
  await page.evaluate(source('axe-core/axe.min.js'));
  // It would fetch the style sheets, which the page's policy forbids.
  return (await page.evaluate<AxeResults>('axe.run({ preload: false })')).violations.map(({ id }) => id);
}

describeInChromium('forms', () => {
  const app = useApp(fixture);

  async function home(options = {}) {
    const { page } = await app.newTab(options);
    await page.goto('/');
    return page;
  }

  it('shows an accessible error and card', async () => {
    const page = await home();
    await page.getByLabel('Note').fill('x'.repeat(41));
    await Promise.all([page.waitForEvent('load'), page.keyboard.press('Enter')]);
    await expect.poll(() => page.locator('[aria-invalid]:focus').count()).toBe(1);
    expect(await violations(page)).toEqual([]);
    await Promise.all([page.waitForEvent('load'), page.getByRole('button', { name: 'Delete' }).click()]);
    expect([await page.title(), await violations(page)]).toEqual(['Delete this note?', []]);
  });

  it('does not refresh away what a refused form still holds', async () => {
    const page = await home();
    await page.getByLabel('Note').fill('x'.repeat(41));
    await Promise.all([page.waitForEvent('load'), page.keyboard.press('Enter')]);
    await page.evaluate(() => pageact.call('add_note', { text: 'Second' }));
    await quiet(page);
    expect([await page.getByLabel('Note').inputValue(), await notes(page)]).toEqual(['x'.repeat(41), ['First']]);
    await page.getByLabel('Note').fill('');
    await expect.poll(() => notes(page)).toEqual(['First', 'Second']);
  });

  it.each([
    ['htmx', `document.body.setAttribute('hx-boost', 'true'); ${source('htmx.org/dist/htmx.js')}; window.htmx = htmx; htmx.process(document.body)`],
    ['Turbo', source('@hotwired/turbo/dist/turbo.es2017-umd.js')],
  ])('go through errors, success, a card and a refresh under %s, with one panel', async (_, library) => {
    // Both parse HTML with sinks that the fixture's policy forbids.
    const page = await home({ bypassCSP: true });
    await page.evaluate(`${library}; window.samePage = true`);
    const add = async (text: string) => {
      await page.getByLabel('Note').fill(text);
      await page.getByRole('button', { name: 'Add' }).click();
    };
    await add('x'.repeat(41));
    await page.getByText('at most 40').waitFor();
    await quiet(page); // htmx settles after the swap.
    await add('Second');
    await expect.poll(() => notes(page)).toEqual(['First', 'Second']);

    await page.evaluate(() => pageact.call('add_note', { text: 'Third' }));
    await expect.poll(() => notes(page)).toEqual(['First', 'Second', 'Third']);
    expect([await page.evaluate('window.samePage'), await page.locator('pageact-panel').count()]).toEqual([true, 1]);

    await Promise.all([page.waitForEvent('load'), page.getByRole('button', { name: 'Delete' }).last().click()]);
    await page.getByRole('button', { name: 'Confirm' }).click();
    await expect.poll(() => notes(page)).toEqual(['First', 'Second']);
  });
});
