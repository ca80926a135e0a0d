import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { describeInChromium } from '../support/index.js';
import { assistantCalls, fixture, quiet, useApp } from './harness.js';

const region = (content: string, attributes = '') => `<div data-region="list" ${attributes}>${content}</div>`;
const touch = (page: Page, ...regions: string[]) => page.evaluate((names) => pageact.touch(...names), regions);
const shows = (page: Page, text: string) => expect.poll(() => page.locator('body').innerText()).toContain(text);

describeInChromium('regions', () => {
  const app = useApp(fixture);

  it('refreshes only what was touched, with one request for a burst', async () => {
    const body = (n: number) => `${region(`list ${n}`)}<p data-region="count list">count ${n}</p><p data-region="other">other ${n}</p>`;
    const { page, change, fetches } = await app.open(body(1));
    await change(body(2));
    await page.evaluate(() => ['list', 'count', 'list'].forEach((name) => pageact.touch(name)));
    await shows(page, 'count 2');
    expect([await page.locator('[data-region]').allInnerTexts(), fetches.length]).toEqual([['list 2', 'count 2', 'other 1'], 1]);
    await touch(page);
    await shows(page, 'other 2');
  });

  it('never fetches a page that has no touched region', async () => {
    const [plain, other] = [await app.open('<p>none</p>'), await app.open(region('list'))];
    await touch(plain.page);
    await touch(other.page, 'elsewhere');
    await quiet(other.page);
    expect([...plain.fetches, ...other.fetches]).toEqual([]);
  });

  it('keeps listeners with their records, and focus, selection and scroll', async () => {
    const rows = (ids: number[]) => ids.map((id) => `<li data-id="${id}"><button>Row ${id}</button></li>`).join('');
    const body = (ids: number[]) => region(`<ul>${rows(ids)}</ul><input name="q" value="some words"><details></details><div class="scroller">${'<p>x</p>'.repeat(50)}</div>`);
    const { page, change } = await app.open(body([2, 1]));
    await page.evaluate(() => {
      for (const row of document.querySelectorAll('li')) {
        const { id } = row.dataset;
        row.querySelector('button')!.addEventListener('click', () => (document.title = `clicked ${id}`));
      }
      document.querySelector('details')!.open = true;
      document.querySelector('.scroller')!.scrollTop = 300;
      document.querySelector('input')!.focus();
      document.querySelector('input')!.setSelectionRange(2, 6);
    });
    await change(body([3, 1, 2]));
    await touch(page);
    await shows(page, 'Row 3');
    expect(
      await page.evaluate(() => {
        const { selectionStart, selectionEnd } = document.activeElement as HTMLInputElement;
        return [selectionStart, selectionEnd, document.querySelector('.scroller')!.scrollTop, document.querySelectorAll('[data-region] [id]').length];
      }),
    ).toEqual([2, 6, 300, 0]);
    expect(await page.locator('details[open]').count()).toBe(1);
    await page.getByRole('button', { name: 'Row 2' }).click();
    expect(await page.title()).toBe('clicked 2');
  });

  it('runs no script of a refreshed region, and renews its data blocks', async () => {
    const { page, change } = await app.open(region('<script type="application/json" id="data">1</script>'));
    await change(region(`new<script id="s" nonce="NONCE">document.title = 'ran'</script><script type="application/json" id="data">2</script>`));
    await touch(page);
    await shows(page, 'new');
    expect([await page.title(), await page.locator('#data').textContent()]).toEqual(['Fixture', '2']);
  });

  const editors: [string, string, (page: Page) => Promise<unknown>, (page: Page) => Promise<unknown>][] = [
    ['text', '<input id="e">', (page) => page.fill('#e', 'draft'), (page) => page.fill('#e', '')],
    ['text area', '<textarea id="e">a\r\nb</textarea>', (page) => page.fill('#e', 'draft'), (page) => page.fill('#e', 'a\nb')],
    ['checkbox', '<input id="e" type="checkbox">', (page) => page.check('#e'), (page) => page.uncheck('#e')],
    ['select', '<select id="e"><option>a<option>b</select>', (page) => page.selectOption('#e', 'b'), (page) => page.selectOption('#e', 'a')],
    ['contenteditable', '<div id="e" contenteditable>a</div>', (page) => page.press('#e', 'b'), (page) => page.press('#e', 'Backspace')],
    ['host’s editor', '', (page) => page.evaluate(() => pageact.setUnsaved('x', true)), (page) => page.evaluate(() => pageact.setUnsaved('x', false))],
  ];
  it.each(editors)('holds while a %s is dirty, and resumes when it is clean', async (_, editor, edit, undo) => {
    const { page, change, fetches } = await app.open(region(`<p>old</p>${editor}`));
    await edit(page);
    await change(region(`<p>new</p>${editor}`));
    await touch(page);
    await quiet(page);
    expect(fetches).toEqual([]);
    await undo(page);
    await shows(page, 'new');
  });

  it('is not held by untouched controls, or by a search box elsewhere', async () => {
    const body = (text: string) => `<form action="/find"><input id="q"></form>${region(`${text}<input type="range"><input type="color" value="#FF0000"><select><option disabled>a<option>b</select>`)}`;
    const { page, change } = await app.open(body('old'));
    await page.fill('#q', 'milk');
    await change(body('new'));
    await touch(page);
    await shows(page, 'new');
    expect(await page.inputValue('#q')).toBe('milk');
  });

  it('checks again at the swap', async () => {
    const { page, change } = await app.open(region('<p>old</p><input>'));
    await change(region('<p>new</p><input>'));
    await page.route('**/scratch/*', async (route) => {
      await page.fill('input', 'typed meanwhile');
      await route.continue();
    }, { times: 1 });
    await Promise.all([page.waitForResponse('**/scratch/*'), touch(page)]);
    await quiet(page);
    expect([await page.innerText('[data-region] p'), await page.inputValue('input')]).toEqual(['old', 'typed meanwhile']);
    await page.fill('input', '');
    await shows(page, 'new');
  });

  it('keeps input through the Refresh button, even if its form is gone', async () => {
    const { page, change } = await app.open(`<div data-region="notes"><p>old</p><form method="post"><input name="a"></form><textarea></textarea></div>`);
    await page.fill('[name=a]', 'one');
    await page.fill('[data-region] textarea', 'two');
    await change('<div data-region="notes"><p>new</p><textarea>theirs</textarea></div>');
    await (await assistantCalls(page, 'add_note', { text: 'x' }))();
    await page.getByRole('button', { name: 'Refresh' }).click();
    await shows(page, 'new');
    expect([await page.inputValue('[name=a]'), await page.inputValue('[data-region] textarea')]).toEqual(['one', 'two']);
  });

  it('drops an older response', async () => {
    const { page, change } = await app.open(region('first'));
    const stalled = new Promise<() => Promise<void>>((resolve) => {
      void page.route('**/scratch/*', (route) => resolve(() => route.fulfill({ contentType: 'text/html', body: region('second') })), { times: 1 });
    });
    await touch(page);
    const release = await stalled;
    await change(region('third'));
    await touch(page);
    await shows(page, 'third');
    await release();
    await quiet(page);
    await shows(page, 'third');
  });

  it('refreshes from data-region-src, with or without the region around it', async () => {
    await app.publish('wrapped', region('from wrapped'));
    await app.publish('bare', '<b>from bare</b>', 'bare');
    const { page, fetches } = await app.open(region('', 'data-region-src="/scratch/wrapped"') + region('', 'data-region-src="/scratch/bare"'));
    await touch(page);
    await shows(page, 'from wrapped\nfrom bare');
    expect(fetches.sort()).toEqual(['/scratch/bare', '/scratch/wrapped']);
    expect(await page.locator('[data-region-src]').count()).toBe(2);
  });

  const reloading = (text: string) => `<div data-region="notes" data-region-reload><p>${text}</p></div><textarea id="draft"></textarea>`;

  it('reloads once for data-region-reload, after the turn, and fetches nothing', async () => {
    const { page, change, fetches } = await app.open(reloading('old'));
    let loads = 0;
    page.on('load', () => loads++);
    await change(reloading('new'));
    await Promise.all([page.waitForEvent('load'), assistantCalls(page, 'add_note', { text: 'x' })]);
    await page.getByText('Finished.').first().waitFor();
    await quiet(page);
    expect([await page.innerText('[data-region]'), loads, fetches]).toEqual(['new', 1, []]);
  });

  it('never reloads over unsaved input: Refresh morphs instead', async () => {
    const { page, change } = await app.open(reloading('old'));
    await page.fill('#draft', 'mine');
    await change(reloading('new'));
    await (await assistantCalls(page, 'add_note', { text: 'x' }))();
    await page.getByRole('button', { name: 'Refresh' }).click();
    await shows(page, 'new');
    expect(await page.inputValue('#draft')).toBe('mine');
  });

  it('lets the host cancel the stale event, and tells it of a replacement', async () => {
    const body = (n: number) => `<p data-region="mine">mine ${n}</p>${region(`list ${n}`)}`;
    const { page, change } = await app.open(body(1));
    await change(body(2));
    const replaced = await page.evaluate(() => new Promise((resolve) => {
      document.querySelector('p')!.addEventListener('pageact:stale', (event) => event.preventDefault());
      addEventListener('pageact:replaced', (event) => resolve((event.target as HTMLElement).dataset.region));
      pageact.touch();
    }));
    expect([replaced, await page.locator('[data-region]').allInnerTexts()]).toEqual(['list', ['mine 1', 'list 2']]);
  });

  it.each(['status=404', 'status=500', 'redirect=/scratch/sign-in'])('leaves the page alone after %s, and recovers', async (query) => {
    await app.publish('sign-in', region('Sign in'));
    const { page, change, fetches } = await app.open(region('kept'));
    await change(region('error page'), query);
    await touch(page);
    await expect.poll(() => fetches.length).toBeGreaterThan(0);
    await quiet(page);
    expect(await page.innerText('[data-region]')).toBe('kept');
    await change(region('back'));
    await touch(page);
    await shows(page, 'back');
  });

  it('takes nothing from a page rendered for another tenant', async () => {
    const { page, change } = await app.open(region('ours'));
    await change(region('theirs'));
    await page.context().addCookies([{ name: 'tenant', value: 'other', url: page.url() }]);
    await Promise.all([page.waitForResponse('**/scratch/*'), touch(page)]);
    await quiet(page);
    expect(await page.innerText('[data-region]')).toBe('ours');
  });

  it('follows a write made in another tab', async () => {
    const { page } = await app.newTab();
    await Promise.all([page.waitForResponse('**/changes*'), page.goto('/')]);
    const other = await page.context().newPage();
    await other.goto('/');
    await other.evaluate(() => pageact.call('add_note', { text: 'From the other tab' }));
    await page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')));
    await shows(page, 'From the other tab');
  });

  it('serves script that runs before ours, and starts once if included twice', async () => {
    const { page, change } = await app.open('<p>');
    await change(`<script nonce="NONCE">(window.pageact ??= []).push(() => document.title += ' early')</script>
      <script type="module" nonce="NONCE" src="${await page.getAttribute('script[data-pageact]', 'src')}?again"></script>`);
    await page.reload();
    await page.evaluate(() => pageact.push(() => (document.title += ' late')));
    expect([await page.title(), await page.locator('pageact-panel').count()]).toEqual(['Fixture early late', 1]);
  });
});
