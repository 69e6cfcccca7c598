// The page of what the server is doing. Each of its lists is one query.
import { element, note } from './dom.js';
import { plainGrid } from './grid.js';
import { killQuery, ownQueryPrefix, select } from './server.js';

/** @typedef {import('./server.js').Cell} Cell */
/** @typedef {{title: string, sql: string, whenEmpty: string, action?: (row: Cell[]) => Node}} Listing */

const refreshMilliseconds = 2000;
const isUsers = `NOT startsWith(query_id, '${ownQueryPrefix}')`;
const oneLine = "replaceRegexpAll(query, '\\\\s+', ' ')";

const figuresSql = `
  SELECT toUInt64(m['queries_total']) AS Statements, toUInt64(m['sessions']) AS Sessions,
         formatReadableSize(m['memory_bytes']) AS Memory, formatReadableSize(m['memory_limit_bytes']) AS "Memory limit",
         formatReadableSize(m['table_bytes']) AS Stored, formatReadableSize(m['disk_free_bytes']) AS "Free on disk"
  FROM (SELECT mapFromArrays(groupArray(metric), groupArray(total)) AS m
        FROM (SELECT metric, sum(value) AS total FROM system.metrics GROUP BY metric))`;

/** @type {Listing[]} */
const listings = [
  {
    title: 'Running queries',
    whenEmpty: 'No query is running.',
    sql: `SELECT query_id AS Id, user AS User, round(elapsed, 1) AS Seconds, read_rows AS "Rows read", ${oneLine} AS Statement
          FROM system.processes WHERE ${isUsers} ORDER BY elapsed DESC`,
    action: ([id]) => element('button', { onclick: () => killQuery(String(id)) }, 'Cancel'),
  },
  {
    title: 'Merges',
    whenEmpty: 'No parts are being merged.',
    sql: `SELECT concat(database, '.', table) AS "Table", result_part_name AS Result, num_parts AS Parts,
                 formatReadableSize(total_size_bytes_compressed) AS Size, round(elapsed, 1) AS Seconds
          FROM system.merges ORDER BY elapsed DESC`,
  },
  {
    title: 'Parts',
    whenEmpty: 'No table has rows yet.',
    sql: `SELECT concat(database, '.', table) AS "Table", name AS Part, partition AS "Partition", rows AS "Rows",
                 formatReadableSize(bytes_on_disk) AS Size, level AS Merges, modification_time AS Made
          FROM system.parts WHERE active ORDER BY database, table, partition_id, min_block_number LIMIT 1000`,
  },
  {
    title: 'Recent queries',
    whenEmpty: 'No query has ended yet.',
    sql: `SELECT event_time AS Ended, user AS User, query_duration_ms AS Milliseconds, read_rows AS "Rows read",
                 sqlstate AS Error, ${oneLine} AS Statement
          FROM system.query_log WHERE ${isUsers} ORDER BY event_time_microseconds DESC LIMIT 50`,
  },
];

export class ActivityPage {
  #page;
  #figures = element('div', { className: 'figures' });
  #frames = listings.map(() => element('div', { className: 'frame' }));
  #isRefreshing = false;

  /** @param {HTMLElement} page It is kept up to date while it is visible. */
  constructor(page) {
    this.#page = page;
    page.append(
      this.#figures,
      ...listings.map(({ title }, index) => element('section', {}, element('h2', {}, title), this.#frames[index])),
    );
    setInterval(() => this.refresh(), refreshMilliseconds);
  }

  async refresh() {
    if (this.#page.hidden || document.hidden || this.#isRefreshing) {
      return;
    }
    this.#isRefreshing = true;
    await Promise.all([
      fill(this.#figures, figuresSql, ({ columns, rows }) =>
        columns.map(({ name }, index) => element('div', {}, name, element('b', {}, rows[0][index] ?? ''))),
      ),
      ...listings.map(({ sql, whenEmpty, action }, index) =>
        fill(this.#frames[index], sql, (table) => [table.rows.length > 0 ? plainGrid(table, action) : note(whenEmpty)]),
      ),
    ]);
    this.#isRefreshing = false;
  }
}

/**
 * @param {HTMLElement} holder
 * @param {string} sql
 * @param {(table: import('./server.js').Table) => Node[]} show
 */
async function fill(holder, sql, show) {
  holder.replaceChildren(...(await select(sql).then(show, (error) => [note(error.message)])));
}
