import type { Cell, Column } from '../core/message.js';
import type { Voice } from './widgets.js';

const checked = new WeakMap<Voice, Omit<Voice, 'say'>>();

/** The voice's locale and zone, without one that this browser does not know. */
export function intl(voice: Voice): Omit<Voice, 'say'> {
  if (!checked.has(voice)) checked.set(voice, check(voice));
  return checked.get(voice)!;
}

function check(voice: Voice): Omit<Voice, 'say'> {
  const known = (locale?: string, timeZone?: string): boolean => {
    try {
      return !!new Intl.DateTimeFormat(locale, { timeZone });
    } catch {
      return false;
    }
  };
  const locale = voice.locale?.replaceAll('_', '-');
  return { locale: known(locale) ? locale : undefined, timeZone: known(undefined, voice.timeZone) ? voice.timeZone : undefined };
}

export const isNumeric = ({ type }: Column): boolean => ['integer', 'number', 'money', 'percent'].includes(type);
export const isTime = ({ type }: Column): boolean => type === 'date' || type === 'datetime';
export const isBlank = (cell: Cell): cell is null | undefined | '' => cell === null || cell === undefined || cell === '';

/** Where a number or a time lies on an axis, or NaN. */
export function magnitude(column: Pick<Column, 'type'>, cell: Cell): number {
  if (isBlank(cell)) return NaN;
  // A date is a day of the calendar, the same in every zone: it is read and shown in UTC.
  if (column.type === 'date') return Date.parse(String(cell).slice(0, 10));
  return column.type === 'datetime' ? Date.parse(String(cell)) : Number(cell);
}

/** Formats a column's cells. With a `span`, briefly, for an axis of that length. */
export function formatter(voice: Voice, column: Pick<Column, 'type' | 'currency'>, span?: number): (cell: Cell) => string {
  let format: ReturnType<typeof formatOf> | undefined;
  return (cell) => (isBlank(cell) ? '' : (format ??= formatOf(voice, column, span))(cell));
}

function formatOf(voice: Voice, column: Pick<Column, 'type' | 'currency'>, span?: number): (cell: Cell) => string {
  const { type, currency } = column;
  if (type === 'text') return String;
  if (type === 'boolean') return (cell) => voice.say(cell ? 'panel.table.yes' : 'panel.table.no');
  const { locale, timeZone } = intl(voice);
  let format: (value: number, cell: Cell) => string;
  if (type === 'date' || type === 'datetime') {
    const clock = type === 'datetime';
    const times = new Intl.DateTimeFormat(locale, {
      timeZone: clock ? timeZone : 'UTC',
      ...(span === undefined ? { dateStyle: 'medium', timeStyle: clock ? 'short' : undefined } : timeLabel(span, clock)),
    });
    format = (value) => times.format(value);
  } else {
    const numbers = new Intl.NumberFormat(locale, {
      ...(type === 'money' && /^[a-z]{3}$/i.test(currency ?? '') && { style: 'currency', currency }),
      ...(type === 'percent' && { style: 'percent', maximumFractionDigits: 2 }),
      ...(type === 'number' && { maximumSignificantDigits: 6, maximumFractionDigits: 2, roundingPriority: 'morePrecision' }),
      ...(span !== undefined && { notation: 'compact', maximumSignificantDigits: 3, roundingPriority: 'auto' }),
    });
    // A decimal string keeps the digits that a float would lose.
    format = (_, cell) => numbers.format(cell as number);
  }
  return (cell) => {
    const value = magnitude(column, cell);
    return Number.isNaN(value) ? String(cell) : format(value, cell);
  };
}

function timeLabel(span: number, clock: boolean): Intl.DateTimeFormatOptions {
  const days = span / 86_400_000;
  if (days > 330) return { month: 'short', year: 'numeric' };
  if (clock && days < 1) return { timeStyle: 'short' };
  return { month: 'short', day: 'numeric', hour: clock && days < 5 ? 'numeric' : undefined };
}

/** An instant as `2027-03-04T17:30:00` on the voice's clock. Other text is returned as it is. */
export function wallClock(voice: Voice): (instant: string) => string {
  // Swedish writes dates and times in ISO order.
  const times = new Intl.DateTimeFormat('sv', { timeZone: intl(voice).timeZone, dateStyle: 'short', timeStyle: 'medium' });
  return (instant) => (/T.*(Z|[+-]\d\d:\d\d)$/.test(instant) && !Number.isNaN(Date.parse(instant)) ? times.format(Date.parse(instant)).replace(' ', 'T') : instant);
}
