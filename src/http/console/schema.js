// The server's databases, tables and columns, and the tree that shows them.
import { compact, element } from './dom.js';
import { select } from './server.js';
import { quoteName } from './statements.js';

/** @typedef {{database: string, name: string, engine: string, rows: string | null, columns: import('./server.js').Column[]}} TableInfo */
/** @typedef {{current: string, databases: string[], tables: TableInfo[], functions: string[]}} Catalog */
/** @typedef {{insert: (text: string) => void, preview: (table: TableInfo) => void}} Actions */

/**
 * @param {string} current The current database.
 * @returns {Promise<Catalog>}
 */
export async function loadCatalog(current) {
  const [databases, tables, columns, functions] = await Promise.all([
    select("SELECT name FROM system.databases ORDER BY name = 'system', name"),
    select('SELECT database, name, engine, total_rows FROM system.tables ORDER BY name'),
    select('SELECT database, table, name, type FROM system.columns ORDER BY position'),
    select('SELECT name FROM system.functions ORDER BY length(name), name'),
  ]);
  const columnsOf = Map.groupBy(columns.rows, ([database, table]) => `${database}\0${table}`);
  return {
    current,
    databases: databases.rows.map(String),
    functions: functions.rows.map(String),
    tables: tables.rows.map(([database, name, engine, rows]) => ({
      database: String(database),
      name: String(name),
      engine: String(engine),
      rows,
      columns: (columnsOf.get(`${database}\0${name}`) ?? []).map((row) => ({
        name: String(row[2]),
        type: String(row[3]),
      })),
    })),
  };
}

/**
 * A table's name as a statement writes it.
 * @param {{database: string, name: string}} table
 * @param {string} current
 */
export function pathOf({ database, name }, current) {
  return (database === current ? '' : `${quoteName(database)}.`) + quoteName(name);
}

/**
 * What the user has opened or closed, which outlasts a refresh.
 * @type {Map<string, boolean>}
 */
const isOpen = new Map();

/**
 * A folder whose contents are made when it is first opened.
 * @param {{key: string, opensByDefault: boolean, label: Node[], contents: () => Node[]}} folder
 */
function branch({ key, opensByDefault, label, contents }) {
  const summary = element('summary', { onclick: () => isOpen.set(key, !details.open) }, ...label);
  const details = element('details', { open: isOpen.get(key) ?? opensByDefault }, summary);
  const fill = () => details.open && details.childElementCount === 1 && details.append(...contents());
  details.addEventListener('toggle', fill);
  fill();
  return details;
}

/**
 * @param {string} name
 * @param {string} detail
 */
const label = (name, detail) => [
  element('span', { className: 'name', title: name }, name),
  element('small', { title: detail }, detail),
];

/**
 * @param {TableInfo} table
 * @param {boolean} opensByDefault
 * @param {Actions} actions
 */
function tableBranch(table, opensByDefault, actions) {
  const preview = element('button', { className: 'preview', onclick: () => actions.preview(table) }, 'Preview');
  return branch({
    key: pathOf(table, ''),
    opensByDefault,
    label: [...label(table.name, table.rows === null ? table.engine : `${compact(Number(table.rows))} rows`), preview],
    contents: () =>
      table.columns.map(({ name, type }) =>
        element(
          'button',
          { className: 'column', onclick: () => actions.insert(quoteName(name)) },
          ...label(name, type),
        ),
      ),
  });
}

/**
 * @param {Catalog} catalog
 * @param {string} filter Only tables with this in their name, or in a column's, are shown.
 * @param {Actions} actions
 */
export function schemaTree(catalog, filter, actions) {
  const matches = (/** @type {{name: string}} */ { name }) => name.toLowerCase().includes(filter.toLowerCase());
  const shown = catalog.tables.filter((table) => matches(table) || table.columns.some(matches));
  const tablesOf = Map.groupBy(shown, ({ database }) => database);
  return catalog.databases
    .filter((database) => filter === '' || tablesOf.has(database))
    .map((database) => {
      const tables = tablesOf.get(database) ?? [];
      return branch({
        key: database,
        opensByDefault: filter !== '' || database === catalog.current,
        label: label(database, String(tables.length)),
        contents: () => tables.map((table) => tableBranch(table, tables.length === 1 || !matches(table), actions)),
      });
    });
}
