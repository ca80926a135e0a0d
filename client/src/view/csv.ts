import type { Cell, Column, Table } from '../core/message.js';
import { isBlank, isNumeric } from './format.js';

// A spreadsheet that splits on semicolons or tabs ignores our quotes, so a
// cell can also start after one of those, or after a line break.
const cellStart = /(^|[;\t\r\n])([^\S\t\r\n]|")*(?=[=+\-@＝＋－＠])/g;

/** The table as CSV, with unformatted values. No cell can become a formula. */
export function toCSV({ columns, rows }: Pick<Table, 'columns' | 'rows'>): string {
  const lines = [columns.map(({ label }) => quote(label)), ...rows.map((row) => columns.map((column) => field(column, row[column.key])))];
  // Excel takes the byte order mark to mean UTF-8.
  return '\ufeff' + lines.map((line) => line.join(',') + '\r\n').join('');
}

function field(column: Column, cell: Cell): string {
  if (isBlank(cell)) return '';
  const text = String(cell);
  return isNumeric(column) && /^-?\d+(\.\d+)?(e[+-]?\d+)?$/.test(text) ? text : quote(text);
}

function quote(text: string): string {
  return `"${text.replace(cellStart, "$&'").replaceAll('"', '""')}"`;
}
