// The console's side of the HTTP interface.

/** @typedef {{name: string, type: string}} Column */
/** @typedef {string | null} Cell A value's text, so that no digit is lost. */
/** @typedef {{columns: Column[], rows: Cell[][], totals?: Cell[]}} Table */
/** @typedef {{table?: Table, text?: string, isCut: boolean, summary: Record<string, string>, notice: string | null}} Answer */

/** The most of one result that the page holds. */
const maxLines = 100_000;
const maxCharacters = 64 << 20;
const tableFormat = 'TabSeparatedWithNamesAndTypes';

/** Starts the ids of the queries that the console sends by itself. */
export const ownQueryPrefix = 'console-';

/** The password is kept only here, so a reload forgets it. */
export const login = { user: 'default', password: '' };

export class ServerError extends Error {
  /**
   * @param {string} text The server's report, or only a message.
   * @param {string} sqlstate
   */
  constructor(text, sqlstate = '') {
    const parts = /^Code: \d+\. DB::Exception: (.*) \(\w+\) \(SQLSTATE (\w+)\)\s*$/s.exec(text);
    super(parts?.[1] ?? text);
    this.sqlstate = parts?.[2] ?? sqlstate;
  }
}

/** `crypto.randomUUID` is missing from pages that come over plain HTTP. */
export const randomId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

export const quoteString = (/** @type {string} */ text) => `'${text.replace(/['\\]/g, '\\$&')}'`;

export function authorization() {
  return `Basic ${btoa(String.fromCharCode(...new TextEncoder().encode(`${login.user}:${login.password}`)))}`;
}

/**
 * Runs a statement. Rejects with a ServerError.
 * @param {string} sql
 * @param {Record<string, string>} parameters
 * @returns {Promise<Answer>}
 */
export async function execute(sql, parameters = {}) {
  const search = new URLSearchParams({ default_format: tableFormat, ...parameters });
  const response = await fetch(`/?${search}`, {
    method: 'POST',
    body: sql,
    keepalive: 'close_session' in parameters,
    headers: { Authorization: authorization() },
    credentials: 'omit', // Or the browser would ask for a password itself.
  });
  if (!response.ok) {
    throw new ServerError(await response.text());
  }
  const { text, isCut } = await readBody(response);
  const isTable = response.headers.get('X-ClickHouse-Format') === tableFormat;
  return {
    ...(isTable ? { table: parseTable(text, isCut) } : { text }),
    isCut,
    summary: JSON.parse(response.headers.get('X-ClickHouse-Summary') ?? '{}'),
    notice: response.headers.get('X-Howdah-Notice'),
  };
}

/**
 * The rows of one of the console's own queries.
 * @param {string} sql
 * @param {Record<string, string>} parameters
 */
export async function select(sql, parameters = {}) {
  const { table } = await execute(sql, { ...parameters, query_id: ownQueryPrefix + randomId() });
  return table ?? { columns: [], rows: [] };
}

/** @param {string} id */
export const killQuery = (id) => select(`KILL QUERY WHERE query_id = ${quoteString(id)}`);

/**
 * Reads until the end, or until there is enough to show. Leaving early stops the query.
 * @param {Response} response
 */
async function readBody(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let text = '';
  for (let lines = 0; reader;) {
    const { value } = await reader.read().catch(() => explainBreak(response));
    if (value === undefined) {
      break;
    }
    text += value;
    lines += value.split('\n').length - 1;
    if (lines > maxLines + 2 || text.length > maxCharacters) {
      await reader.cancel();
      return {
        text: text.split(`\r\n__exception__\r\n${response.headers.get('X-ClickHouse-Exception-Tag')}`)[0],
        isCut: true,
      };
    }
  }
  return { text, isCut: false };
}

/**
 * An error that follows rows ends the response, and browsers drop that end. The query log has it too.
 * @param {Response} response
 * @returns {Promise<never>}
 */
async function explainBreak(response) {
  const id = quoteString(response.headers.get('X-ClickHouse-Query-Id') ?? '');
  const { rows } = await select(`SELECT exception, sqlstate FROM system.query_log WHERE query_id = ${id}`);
  throw new ServerError(rows[0]?.[0] || 'the result broke off', rows[0]?.[1] ?? '');
}

/** @type {Record<string, string>} */
const escapes = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', 0: '\0' };
const unescaped = (/** @type {string} */ field) => field.replace(/\\(.)/g, (_, letter) => escapes[letter] ?? letter);

/**
 * @param {string} text
 * @param {boolean} isCut
 * @returns {Table}
 */
function parseTable(text, isCut) {
  const [names, types, ...lines] = text.split('\n').slice(0, -1);
  const typeNames = types.split('\t').map(unescaped);
  const columns = names.split('\t').map((name, index) => ({ name: unescaped(name), type: typeNames[index] }));
  // Arrays, maps and tuples come as literals, with no further escapes.
  const isLiteral = columns.map(({ type }) => /^(Nullable\()?(Array|Map|Tuple)\(/.test(type));
  const parseRow = (/** @type {string} */ line) =>
    line.split('\t').map((field, index) => (field === '\\N' ? null : isLiteral[index] ? field : unescaped(field)));

  // An empty line comes before the totals, but with one column it may be a value.
  const end = columns.length > 1 && !isCut ? lines.indexOf('') : -1;
  return end === -1
    ? { columns, rows: lines.slice(0, maxLines).map(parseRow) }
    : { columns, rows: lines.slice(0, end).map(parseRow), totals: parseRow(lines[end + 1]) };
}

const bareType = (/** @type {Column} */ { type }) =>
  type.replace(/^(LowCardinality\(|Nullable\(|SimpleAggregateFunction\(\w+, )+/, '');
export const isNumber = (/** @type {Column} */ column) => /^(U?Int\d|Float|Decimal|numeric)/.test(bareType(column));
export const isTime = (/** @type {Column} */ column) => /^(Date|timestamp)/.test(bareType(column));
