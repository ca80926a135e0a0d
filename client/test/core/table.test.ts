import { describe, expect, it } from 'vitest';
import { parseJSON } from '../../src/core/http.js';
import type { Cell, Column } from '../../src/core/message.js';
import { sayFrom } from '../../src/core/text.js';
import { toCSV } from '../../src/view/csv.js';
import { formatter, wallClock } from '../../src/view/format.js';

const say = sayFrom({ 'panel.table.yes': 'Yes', 'panel.table.no': 'No' });
const column = (type: Column['type'], label = 'A'): Column => ({ key: 'a', label, type, currency: 'EUR' });

describe('CSV', () => {
  it('keeps numbers as numbers, and quotes the rest', () => {
    const columns = [column('number'), { ...column('text', 'B "b"'), key: 'b' }];
    const rows = [{ a: -1.5, b: 'x, y\nz' }, { a: null, b: '-1' }, { a: '=1+1', b: '' }];
    expect(toCSV({ columns, rows })).toBe('\ufeff"A","B ""b"""\r\n-1.5,"x, y\nz"\r\n,"\'-1"\r\n"\'=1+1",\r\n');
  });

  it('starts no cell with a formula, whatever the reader splits on', () => {
    const alphabet = [...'=+-@＝;\t\r\n "a1'];
    let seed = 7;
    const random = (below: number) => (seed = (seed * 48271) % 2147483647) % below;
    const text = () => Array.from({ length: 1 + random(8) }, () => alphabet[random(alphabet.length)]).join('');
    for (let i = 0; i < 5000; i++) {
      const csv = toCSV({ columns: [column('text', text())], rows: [{ a: text() }] });
      const formulas = csv.slice(1).split(/[;\t\r\n]/).filter((cell) => /^[\s"]*[=+\-@＝]/.test(cell));
      expect(formulas, JSON.stringify(csv)).toEqual([]);
    }
  });
});

describe('cells', () => {
  it.each<[Column['type'], Cell, string, string]>([
    ['integer', 1234567, 'de', '1.234.567'],
    ['integer', '9007199254740993', 'en', '9,007,199,254,740,993'],
    ['number', 1234567.891, 'en', '1,234,567.89'],
    ['number', 0.00042, 'en', '0.00042'],
    ['money', 1234.5, 'de', '1.234,50\u00a0€'],
    ['percent', 0.255, 'en_US', '25.5%'],
    ['date', '2027-03-01', 'en', 'Mar 1, 2027'],
    ['date', '2027-03-01T00:00:00+09:00', 'en', 'Mar 1, 2027'],
    ['datetime', '2027-03-01T02:30:00Z', 'de', '28.02.2027, 18:30'],
    ['datetime', 'soon', 'en', 'soon'],
    ['boolean', false, 'en', 'No'],
    ['money', null, 'en', ''],
  ])('shows the %s %j in %s as %j', (type, cell, locale, shown) => {
    expect(formatter({ say, locale, timeZone: 'America/Los_Angeles' }, column(type))(cell)).toBe(shown);
  });

  it('survives a locale and a zone that do not exist', () => {
    expect(formatter({ say, locale: '??', timeZone: 'Mars/Olympus' }, column('date'))('2027-03-01')).toContain('2027');
  });

  it('puts an instant on the clock of the zone', () => {
    const clock = wallClock({ say, timeZone: 'Asia/Tokyo' });
    expect(['2027-03-01T16:30:00Z', '2027-03-01T16:30'].map(clock)).toEqual(['2027-03-02T01:30:00', '2027-03-01T16:30']);
  });

  it('parses ordinary numbers as numbers beside long ones', () => {
    expect(parseJSON('{"a":1000000000000000,"b":0.1234567890123456}')).toEqual({ a: 1e15, b: 0.1234567890123456 });
  });
});
