import type { Column, Table } from '../core/message.js';
import { h, svg } from './dom.js';
import { formatter, isNumeric, isTime, magnitude } from './format.js';
import type { Voice } from './widgets.js';

const [width, height, top, bottom, right] = [340, 170, 8, 148, 334];
/** About the width of a character of an axis label. */
const em = 5.8;
const colours = 5;

export function renderChart(voice: Voice, table: Table): HTMLElement | undefined {
  const { chart, columns, rows } = table;
  const series = chart?.y.flatMap((key) => columns.find((column) => column.key === key) ?? []) ?? [];
  const x = columns.find((column) => column.key === chart?.x);
  if (!chart || !rows[0] || series.length === 0) return;
  if (chart.type === 'metric' || !x) {
    const metric = (column: Column) => h('div', {}, h('dt', {}, column.label), h('dd', {}, formatter(voice, column)(rows[0]?.[column.key]) || '–'));
    return h('dl', { part: 'metrics' }, ...series.map(metric));
  }
  const legend = series.map(({ label }, i) => h('li', { 'data-series': i % colours }, label));
  return h('div', { part: 'chart' }, plot(voice, rows, x, series, chart.type === 'line'), h('ul', { part: 'legend' }, ...legend));
}

function plot(voice: Voice, all: Table['rows'], x: Column, series: Column[], line: boolean): SVGElement {
  // A line over times or numbers keeps their distances. Otherwise each row has a band.
  const scaled = line && (isTime(x) || isNumeric(x));
  const along = (row: Table['rows'][number]) => magnitude(x, row[x.key]);
  const rows = scaled ? all.filter((row) => Number.isFinite(along(row))).sort((a, b) => along(a) - along(b)) : all;
  const values = series.map((column) => rows.map((row) => magnitude(column, row[column.key])));

  const levels = ticks(values.flat().filter(Number.isFinite), series.every(({ type }) => type === 'integer'));
  const alike = series.every(({ type, currency }) => type === series[0]?.type && currency === series[0].currency);
  const [low, high] = [levels[0]!, levels.at(-1)!];
  const levelText = levels.map(formatter(voice, alike ? series[0]! : { type: 'number' }, high - low));
  const left = Math.max(...levelText.map((text) => text.length)) * em + 10;
  const y = (value: number) => round(bottom - ((value - low) / (high - low)) * (bottom - top));

  const band = (right - left) / rows.length;
  const [first, last] = scaled && rows[0] ? [along(rows[0]), along(rows.at(-1)!)] : [0, 0];
  const xs = rows.map((row, i) => round(last > first ? left + 4 + ((along(row) - first) / (last - first)) * (right - left - 8) : left + band * (i + 0.5)));
  const names = rows.map((row) => row[x.key]);
  const name = formatter(voice, x);

  const marks = series.map((column, s) => {
    const format = formatter(voice, column);
    const points = values[s]!;
    const barWidth = Math.min(32, (band * 0.72) / series.length);
    const mark = (value: number, i: number) => {
      // A dense line needs a dot only where a value stands alone.
      const joined = line && rows.length > 60 && [points[i - 1], points[i + 1]].some(Number.isFinite);
      if (joined || !Number.isFinite(value)) return;
      const tip = svg('title', {}, `${name(names[i])} · ${column.label}: ${format(value)}`);
      if (line) return svg('circle', { cx: xs[i], cy: y(value), r: rows.length > 30 ? 1.5 : 2.5 }, tip);
      const start = xs[i]! + barWidth * (s - series.length / 2);
      return svg('rect', { x: round(start), y: Math.min(y(value), y(0)), width: round(barWidth * 0.92), height: round(Math.abs(y(value) - y(0))), rx: 2 }, tip);
    };
    // A missing value is a gap in the line, not a zero.
    const step = (value: number, i: number) => (Number.isFinite(value) ? `${Number.isFinite(points[i - 1]) ? 'L' : 'M'}${xs[i]} ${y(value)}` : '');
    return svg('g', { 'data-series': s % colours }, line && svg('path', { d: points.map(step).join('') }), ...points.map(mark));
  });

  const grid = levels.flatMap((level, i) => [
    svg('line', { x1: left, x2: right, y1: y(level), y2: y(level) }),
    svg('text', { x: left - 6, y: y(level) + 3.5, 'text-anchor': 'end' }, isolated(levelText[i]!)),
  ]);
  const label = voice.say('panel.table.chart', { y: series.map(({ label }) => label).join(', '), x: x.label });
  const times = rows.map(along).filter(Number.isFinite);
  const brief = isTime(x) ? formatter(voice, x, Math.max(...times) - Math.min(...times)) : name;
  const room = scaled || rows.length > 8 ? 14 : Math.floor(band / em) - 1;
  return svg('svg', { viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': label }, ...grid, ...marks, ...axis(xs, (i) => brief(names[i]), room));
}

/** As many labels as fit without touching, each of at most `room` characters. */
function axis(xs: number[], text: (i: number) => string, room: number): SVGElement[] {
  let free = -Infinity;
  return xs.flatMap((at, i) => {
    if (at < free) return [];
    const letters = [...text(i)];
    const label = letters.length > room ? letters.slice(0, room - 1).join('') + '…' : letters.join('');
    const half = (Math.min(letters.length, room) * em) / 2;
    const x = Math.min(Math.max(at, half), width - half);
    if (x - half < free) return [];
    free = x + half + (xs.length > 8 ? 14 : 2);
    return svg('text', { x: round(x), y: height - 6, 'text-anchor': 'middle' }, isolated(label));
  });
}

/** Round levels that span the values and zero. */
function ticks(values: number[], whole: boolean): number[] {
  const low = values.reduce((a, b) => Math.min(a, b), 0);
  const high = values.reduce((a, b) => Math.max(a, b), 0) || (low ? 0 : 1);
  const rough = Math.max(high / 4 - low / 4, whole ? 1 : 1e-12);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].find((factor) => factor * power >= rough)! * power;
  const from = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step) - from + 1 }, (_, i) => (from + i) * step);
}

/** The plot runs left to right, and each label in its own direction. */
const isolated = (text: string) => `\u2068${text}\u2069`;
const round = (value: number) => Math.round(value * 100) / 100;
