// A result as a chart. The first column runs along the bottom, and each later number is a series. With one number and
// one other column, that column's values are the series.
import { compact, element, shape } from './dom.js';
import { isNumber, isTime } from './server.js';

/** @typedef {import('./server.js').Table} Table */
/** @typedef {'Bar' | 'Line' | 'Scatter'} Kind */
/** @typedef {{label: string, y: number}} Point */
/** @typedef {{name: string, points: Point[]}} Series */
/** @typedef {{place: (value: number) => number, ticks: number[]}} Scale */
/** @typedef {{place: (label: string) => number, ticks: {at: number, text: string}[], step: number}} Axis */

const maxSeries = 6;
const maxRows = { Bar: 500, Line: 10_000, Scatter: 10_000 };
const margin = { left: 56, right: 28, top: 12, bottom: 28 };
const labelWidth = 110;

/**
 * The kinds of chart that suit a result.
 * @param {Table} table
 * @returns {Kind[]}
 */
export function chartKinds({ columns, rows }) {
  if (rows.length === 0 || !columns.slice(1).some(isNumber)) {
    return [];
  }
  return isNumber(columns[0]) || isTime(columns[0]) ? ['Line', 'Bar', 'Scatter'] : ['Bar', 'Line'];
}

/**
 * @param {Table} table
 * @returns {Series[]}
 */
function seriesOf({ columns, rows }) {
  const later = [...columns.keys()].slice(1);
  const measures = later.filter((index) => isNumber(columns[index]));
  const pointsOf = (/** @type {Table['rows']} */ some, /** @type {number} */ index) =>
    some
      .map((row) => ({ label: row[0] ?? 'NULL', y: Number(row[index] ?? NaN) }))
      .filter(({ y }) => Number.isFinite(y));
  if (measures.length === 1 && later.length === 2) {
    const groups = Map.groupBy(rows, (row) => row[measures[0] === 1 ? 2 : 1] ?? 'NULL');
    return [...groups].map(([name, some]) => ({ name, points: pointsOf(some, measures[0]) }));
  }
  return measures.map((index) => ({ name: columns[index].name, points: pointsOf(rows, index) }));
}

/** @param {number[]} values */
const extent = (values) => [
  values.reduce((a, b) => Math.min(a, b), Infinity),
  values.reduce((a, b) => Math.max(a, b), -Infinity),
];

/**
 * Maps a range with round ends, which holds `values`, to the pixels `from` to `to`.
 * @param {number[]} values
 * @param {number} from
 * @param {number} to
 * @returns {Scale}
 */
function linearScale(values, from, to) {
  const [least, greatest] = extent(values);
  const rough = (greatest - least || Math.abs(greatest) || 1) / 5;
  const magnitude = 10 ** Math.floor(Math.log10(rough));
  const step = magnitude * ([1, 2, 5].find((factor) => factor * magnitude >= rough) ?? 10);
  const first = Math.floor(least / step);
  const steps = Math.max(Math.ceil(greatest / step) - first, 1);
  return {
    place: (value) => from + ((value / step - first) / steps) * (to - from),
    ticks: Array.from({ length: steps + 1 }, (_, index) => Number(((first + index) * step).toPrecision(12))),
  };
}

/**
 * Short, unless that would make two of them alike.
 * @param {number[]} ticks
 */
function tickTexts(ticks) {
  const short = ticks.map((tick) => (Math.abs(tick) < 10_000 ? String(tick) : compact(tick)));
  return new Set(short).size === ticks.length ? short : ticks.map(String);
}

/**
 * As many of `labels` as have room. Requires: they are in the order of their places.
 * @param {string[]} labels
 * @param {(label: string) => number} place
 */
function spacedTicks(labels, place) {
  const texts = labels.map((label) => (label.length > 20 ? `${label.slice(0, 19)}…` : label));
  const room = Math.min(labelWidth + 20, 12 + 7 * extent(texts.map((text) => text.length))[1]);
  /** @type {Axis['ticks']} */
  const ticks = [];
  labels.forEach((label, index) => {
    if (place(label) - (ticks.at(-1)?.at ?? -Infinity) >= room) {
      ticks.push({ at: place(label), text: texts[index] });
    }
  });
  return ticks;
}

/**
 * @param {import('./server.js').Column} column
 * @param {string[]} labels Each once.
 * @param {Kind} kind
 * @param {number} right
 * @returns {Axis}
 */
function bottomAxis(column, labels, kind, right) {
  const step = (right - margin.left) / labels.length;
  if (kind !== 'Bar' && isNumber(column)) {
    const { place, ticks } = linearScale(labels.map(Number).filter(Number.isFinite), margin.left, right);
    const texts = tickTexts(ticks);
    return {
      step,
      place: (label) => place(Number(label)),
      ticks: ticks.map((tick, index) => ({ at: place(tick), text: texts[index] })),
    };
  }
  if (kind !== 'Bar' && isTime(column)) {
    const timeOf = (/** @type {string} */ label) =>
      Date.parse(label.includes(' ') ? `${label.replace(' ', 'T')}Z` : label);
    const known = labels.filter((label) => Number.isFinite(timeOf(label))).sort();
    const [first, last] = extent(known.map(timeOf));
    const inset = labelWidth / 3;
    const place = (/** @type {string} */ label) =>
      margin.left + inset + ((timeOf(label) - first) / (last - first || 1)) * (right - margin.left - 2 * inset);
    return { step, place, ticks: spacedTicks(known, place) };
  }
  const positions = new Map(labels.map((label, index) => [label, index]));
  const place = (/** @type {string} */ label) => margin.left + ((positions.get(label) ?? 0) + 0.5) * step;
  return { step, place, ticks: spacedTicks(labels, place) };
}

/**
 * @param {Kind} kind
 * @param {Series[]} series
 * @param {number} index
 * @param {Axis} bottom
 * @param {Scale} side
 */
function marks(kind, series, index, bottom, side) {
  const { name, points } = series[index];
  const spots = points
    .map(({ label, y }) => ({
      x: bottom.place(label),
      y: side.place(y),
      tip: shape('title', {}, `${label}\n${name}: ${y}`),
    }))
    .filter(({ x }) => Number.isFinite(x))
    .sort((left, right) => left.x - right.x);
  if (kind === 'Bar') {
    const width = Math.min((0.8 * bottom.step) / series.length, 72);
    const shift = (index - series.length / 2) * width;
    const zero = side.place(0);
    return spots.map(({ x, y, tip }) =>
      shape(
        'rect',
        { class: 'mark', x: x + shift, y: Math.min(y, zero), width: width * 0.94, height: Math.abs(y - zero), rx: 2 },
        tip,
      ),
    );
  }
  const dot = kind === 'Line' && spots.length > 1 ? { class: 'hidden-mark', r: 5 } : { class: 'mark', r: 3 };
  const dots = spots.map(({ x, y, tip }) => shape('circle', { ...dot, cx: x, cy: y }, tip));
  return kind === 'Line'
    ? [shape('polyline', { points: spots.map(({ x, y }) => `${x},${y}`).join(' ') }), ...dots]
    : dots;
}

/**
 * @template {HTMLElement | SVGElement} Target
 * @param {Target} target
 * @param {number} index
 */
function inColorOf(target, index) {
  target.style.setProperty('--color', `var(--series-${index})`);
  return target;
}

/**
 * @param {Table} table
 * @param {Kind} kind
 * @param {Series[]} series
 * @param {{width: number, height: number}} size
 */
function drawing(table, kind, series, { width, height }) {
  const points = series.flatMap((one) => one.points);
  if (points.length === 0) {
    return [];
  }
  const right = width - margin.right;
  const values = points.map(({ y }) => y);
  const side = linearScale(kind === 'Scatter' ? values : [0, ...values], height - margin.bottom, margin.top);
  const bottom = bottomAxis(table.columns[0], [...new Set(points.map(({ label }) => label))], kind, right);
  const rules = tickTexts(side.ticks).flatMap((text, index) => {
    const y = side.place(side.ticks[index]);
    return [
      shape('line', { class: 'rule', x1: margin.left, x2: right, y1: y, y2: y }),
      shape('text', { x: margin.left - 8, y: y + 4, 'text-anchor': 'end' }, text),
    ];
  });
  return [
    ...rules,
    ...bottom.ticks.map(({ at, text }) => shape('text', { x: at, y: height - 9, 'text-anchor': 'middle' }, text)),
    ...series.map((_, index) => inColorOf(shape('g', {}, ...marks(kind, series, index, bottom, side)), index)),
  ];
}

/**
 * It is drawn anew whenever its size changes.
 * @param {Table} table
 * @param {Kind} kind
 */
export function chart(table, kind) {
  const all = seriesOf({ ...table, rows: table.rows.slice(0, maxRows[kind]) });
  const series = all.slice(0, maxSeries);
  const legend = element(
    'figcaption',
    {},
    ...series.map(({ name }, index) => inColorOf(element('span', {}, name), index)),
  );
  if (all.length > maxSeries) {
    legend.append(element('i', { className: 'muted' }, `The first ${maxSeries} of ${all.length} series`));
  }
  if (table.rows.length > maxRows[kind]) {
    legend.append(element('i', { className: 'muted' }, `The first ${maxRows[kind].toLocaleString('en')} rows`));
  }
  const canvas = shape('svg', { role: 'img', 'aria-label': `${kind} chart` });
  new ResizeObserver(([{ contentRect }]) => {
    canvas.replaceChildren(...(contentRect.width > 0 ? drawing(table, kind, series, contentRect) : []));
  }).observe(canvas);
  return element('figure', {}, legend, canvas);
}
