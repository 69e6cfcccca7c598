// What is shown below the editor: progress while work runs, and then its result or error.
import { chart, chartKinds } from './chart.js';
import { byId, element, note, showTabs } from './dom.js';
import { grid } from './grid.js';
import { ServerError } from './server.js';

/** @typedef {import('./server.js').Table} Table */

const result = byId('result', HTMLElement);
const views = byId('views', HTMLElement);
const download = byId('download', HTMLButtonElement);
let lastView = 'Table';

/**
 * @param {string} text
 * @param {number | null} done The share of the work that is done, or null if it is not known.
 */
export function showStatus(text, done = 0) {
  const progress = byId('progress', HTMLProgressElement);
  byId('status', HTMLOutputElement).value = text;
  if (done === null) {
    progress.removeAttribute('value');
  } else {
    progress.value = done;
  }
}

/** @param {Node} content */
export function showMessage(content) {
  views.replaceChildren();
  download.hidden = true;
  result.replaceChildren(content);
}

/** @param {unknown} error */
export function showError(error) {
  const title = error instanceof ServerError ? `Error ${error.sqlstate}` : 'The server did not answer';
  const message = error instanceof Error ? error.message : String(error);
  showMessage(element('div', { className: 'error', role: 'alert' }, element('b', {}, title), message));
}

/** @param {import('./server.js').Answer} answer */
export function showAnswer({ table, text, notice }) {
  if (table) {
    showTable(table);
  } else {
    showMessage(text ? element('pre', {}, text) : note(element('h2', {}, 'Done'), notice ?? ''));
  }
}

/**
 * It stays in the view that was last chosen, if that suits it.
 * @param {Table} table
 */
function showTable(table) {
  const view = (/** @type {string} */ name, /** @type {() => Node} */ make) => [
    name,
    () => {
      lastView = name;
      result.replaceChildren(make());
      result.scrollTo(0, 0);
    },
  ];
  const charts = chartKinds(table).map((kind) => view(kind, () => chart(table, kind)));
  const actions = Object.fromEntries([view('Table', () => grid(table)), ...charts]);
  showTabs(views, actions, lastView in actions ? lastView : 'Table');
  download.hidden = false;
  download.onclick = () => save(table);
}

/** Makes the next result show as a table. */
export function forgetView() {
  lastView = 'Table';
}

/** @param {Table} table */
function save({ columns, rows }) {
  const field = (/** @type {string | null} */ text) =>
    text !== null && /^$|[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  const lines = [columns.map(({ name }) => name), ...rows].map((row) => `${row.map(field).join(',')}\n`);
  const href = URL.createObjectURL(new Blob(lines, { type: 'text/csv' }));
  element('a', { href, download: 'result.csv' }).click();
  URL.revokeObjectURL(href);
}
