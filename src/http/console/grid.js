// A result as a table, which grows as it is scrolled and sorts by a click on a column.
import { element } from './dom.js';
import { isNumber } from './server.js';

/** @typedef {import('./server.js').Cell} Cell */
/** @typedef {import('./server.js').Table} Table */

const pageRows = 200;
const { compare } = new Intl.Collator('en', { numeric: true });

/**
 * @param {Cell} value
 * @param {boolean} isNumeric
 */
function cell(value, isNumeric) {
  const className = `${isNumeric ? 'number' : ''} ${value === null ? 'null' : ''}`;
  return element('td', { className }, value ?? 'NULL');
}

/**
 * NULLs come last either way.
 * @param {Table} table
 * @param {number} index
 * @param {1 | -1} direction
 */
function sortedRows({ columns, rows }, index, direction) {
  const isNumeric = isNumber(columns[index]);
  return rows.toSorted(({ [index]: left }, { [index]: right }) =>
    left === null || right === null
      ? Number(left === null) - Number(right === null)
      : direction * ((isNumeric && Number(left) - Number(right)) || compare(left, right)),
  );
}

/**
 * A table with no more than its rows, for short lists.
 * @param {Table} table
 * @param {(row: Cell[]) => Node} [action] Makes a control for the end of a row.
 */
export function plainGrid({ columns, rows }, action) {
  const numeric = columns.map(isNumber);
  const heads = columns.map(({ name }, index) => element('th', { className: numeric[index] ? 'number' : '' }, name));
  const lines = rows.map((row) => {
    const cells = row.map((value, index) => cell(value, numeric[index]));
    return element('tr', {}, ...cells, element('td', {}, action?.(row) ?? ''));
  });
  return element(
    'table',
    {},
    element('thead', {}, element('tr', {}, ...heads, element('th'))),
    element('tbody', {}, ...lines),
  );
}

/** @param {Table} table */
export function grid(table) {
  const numeric = table.columns.map(isNumber);
  const line = (/** @type {Cell[]} */ row, /** @type {string} */ position) =>
    element(
      'tr',
      {},
      element('td', { className: 'position' }, position),
      ...row.map((value, index) => cell(value, numeric[index])),
    );

  let rows = table.rows;
  const body = element('tbody');
  const end = new IntersectionObserver((entries) => entries.some((entry) => entry.isIntersecting) && addPage());
  function addPage() {
    const shown = body.childElementCount;
    body.append(...rows.slice(shown, shown + pageRows).map((row, index) => line(row, String(shown + index + 1))));
    end.disconnect();
    if (body.lastElementChild && body.childElementCount < rows.length) {
      end.observe(body.lastElementChild);
    }
  }

  const heads = table.columns.map(({ name, type }, index) => {
    const button = element(
      'button',
      { onclick: () => sortBy(index) },
      element('span', {}, name),
      element('small', {}, type),
    );
    return element('th', { className: numeric[index] ? 'number' : '' }, button);
  });
  function sortBy(/** @type {number} */ index) {
    const descends = heads[index].ariaSort === 'ascending';
    heads.forEach((head) => head.removeAttribute('aria-sort'));
    heads[index].ariaSort = descends ? 'descending' : 'ascending';
    rows = sortedRows(table, index, descends ? -1 : 1);
    body.replaceChildren();
    addPage();
  }

  addPage();
  body.addEventListener('dblclick', ({ target }) => target instanceof HTMLElement && target.classList.toggle('open'));
  const head = element('thead', {}, element('tr', {}, element('th', { className: 'position' }), ...heads));
  return element('table', {}, head, body, element('tfoot', {}, table.totals ? line(table.totals, 'Σ') : ''));
}
