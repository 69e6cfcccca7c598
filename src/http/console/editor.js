// The SQL editor: CodeMirror, with completion from the server's own names.
import { element } from './dom.js';
import { keywords, quoteName, splitStatements, statementAt } from './statements.js';

/** @typedef {import('./schema.js').Catalog} Catalog */
/** @typedef {import('./statements.js').Statement} Statement */
/** @typedef {{text: string, kind: string}} Completion */

const draftKey = 'howdah.draft';
const maxCompletions = 50;
const types =
  `Array Bool Date Date32 DateTime DateTime64 Decimal Enum8 Enum16 FixedString Float32 Float64 IPv4 IPv6 Int8
  Int16 Int32 Int64 Int128 LowCardinality Map Nullable String Tuple UInt8 UInt16 UInt32 UInt64 UInt128 UUID`.split(
    /\s+/,
  );

const wordSet = (/** @type {string[]} */ words) => Object.fromEntries(words.map((word) => [word.toLowerCase(), true]));

export class Editor {
  #view;
  /** @type {Catalog} */
  catalog = { current: '', tables: [], functions: [], databases: [] };

  /**
   * @param {HTMLElement} holder
   * @param {string} firstText What it holds until something has been typed.
   */
  constructor(holder, firstText) {
    const mode = { name: 'sql', keywords: wordSet(keywords), builtin: wordSet(types), dateSQL: {} };
    this.#view = CodeMirror(holder, {
      value: localStorage.getItem(draftKey) ?? firstText,
      mode,
      theme: 'howdah',
      lineNumbers: true,
      matchBrackets: true,
      smartIndent: false,
      autofocus: true,
      screenReaderLabel: 'SQL',
      extraKeys: { 'Ctrl-Space': () => this.#complete(), 'Ctrl-/': 'toggleComment', 'Cmd-/': 'toggleComment' },
    });
    this.#view.on('changes', () => {
      this.#view.getAllMarks().forEach((mark) => mark.clear());
      localStorage.setItem(draftKey, this.#view.getValue());
    });
    this.#view.on('inputRead', (view, { text }) => {
      const { string, type } = view.getTokenAt(view.getCursor());
      const startsName = text[0] === '.' || (/^\w$/.test(text[0]) && string.length > 1);
      if (startsName && !['comment', 'string', 'number'].includes(type ?? '')) {
        this.#complete();
      }
    });
    new ResizeObserver(() => this.#view.refresh()).observe(holder);
  }

  allStatements() {
    return splitStatements(this.#view.getValue());
  }

  /** Those that are selected, or else the one at the cursor. */
  chosenStatements() {
    const from = this.#view.indexFromPos(this.#view.getCursor('from'));
    if (this.#view.somethingSelected()) {
      return splitStatements(' '.repeat(from) + this.#view.getSelection());
    }
    const statement = statementAt(this.allStatements(), from);
    return statement ? [statement] : [];
  }

  /** @param {string} text */
  insert(text) {
    this.#view.replaceSelection(text);
    this.#view.focus();
  }

  /**
   * Adds a statement after the others, and moves the cursor there.
   * @param {string} sql
   */
  append(sql) {
    const text = this.#view.getValue().trimEnd();
    const isOpen = !/(^|;|\\G)$/.test(text);
    const terminator = /--.*$/.test(text) ? '\n;' : ';';
    const end = this.#view.posFromIndex(Infinity);
    const gap = (isOpen ? terminator : '') + (text === '' ? '' : '\n\n');
    this.#view.replaceRange(`${gap}${sql};`, this.#view.posFromIndex(text.length), end);
    this.#view.execCommand('goDocEnd');
    this.#view.focus();
  }

  /**
   * Underlines the place that an error's message names.
   * @param {Statement} statement
   * @param {string} message
   */
  markMistake(statement, message) {
    const place = /^line (\d+), column (\d+)/.exec(message);
    if (place) {
      const start = this.#view.posFromIndex(statement.start);
      const line = start.line + Number(place[1]) - 1;
      const ch = (line === start.line ? start.ch : 0) + Number(place[2]) - 1;
      const { end } = this.#view.getTokenAt({ line, ch: ch + 1 });
      this.#view.markText({ line, ch }, { line, ch: end }, { className: 'mistake' });
    }
  }

  #complete() {
    this.#view.showHint({ hint: () => this.#hints(), completeSingle: false });
  }

  #hints() {
    const to = this.#view.getCursor();
    const [, qualifier, word] = /(?:(\w+)\.)?(\w*)$/.exec(this.#view.getLine(to.line).slice(0, to.ch)) ?? [];
    const sql = statementAt(this.allStatements(), this.#view.indexFromPos(to))?.sql ?? '';
    const matches = candidates(this.catalog, sql, qualifier).filter(({ text }) =>
      text.replace('`', '').toLowerCase().startsWith(word.toLowerCase()),
    );
    // After a whole word, Enter should start a line, and not take a longer word.
    const isWhole = matches.some(({ text }) => text.toLowerCase() === word.toLowerCase());
    const list = (isWhole ? [] : matches.slice(0, maxCompletions)).map(({ text, kind }) => ({
      text,
      render: (/** @type {HTMLElement} */ item) => item.append(text, element('small', {}, kind)),
    }));
    return { list, from: { line: to.line, ch: to.ch - word.length }, to };
  }
}

/**
 * What may be typed in a statement, the most likely first.
 * @param {Catalog} catalog
 * @param {string} sql
 * @param {string | undefined} qualifier The name before the dot.
 * @returns {Completion[]}
 */
function candidates(catalog, sql, qualifier) {
  const named = (/** @type {string[]} */ names, /** @type {string} */ kind) => names.map((text) => ({ text, kind }));
  const tablesIn = (/** @type {string} */ name) => catalog.tables.filter(({ database }) => database === name);
  const tableNames = (/** @type {string} */ database) =>
    named(
      tablesIn(database).map(({ name }) => quoteName(name)),
      'table',
    );
  if (qualifier && catalog.databases.includes(qualifier)) {
    return tableNames(qualifier);
  }
  const words = new Set(sql.match(/\w+/g));
  const mentioned = catalog.tables.filter(
    ({ database, name }) => words.has(name) && (database === catalog.current || words.has(database)),
  );
  const qualified = mentioned.filter(({ name }) => name === qualifier);
  const sources = [qualified, mentioned].find((tables) => tables.length > 0) ?? tablesIn(catalog.current);
  const typeOf = new Map(sources.flatMap((table) => table.columns.map(({ name, type }) => [name, type])));
  const columns = [...typeOf].map(([name, type]) => ({ text: quoteName(name), kind: type }));
  return qualifier
    ? columns
    : [
        ...columns,
        ...tableNames(catalog.current),
        ...named(keywords, 'keyword'),
        ...named(catalog.databases.map(quoteName), 'database'),
        ...named(catalog.functions, 'function'),
        ...named(types, 'type'),
      ];
}
