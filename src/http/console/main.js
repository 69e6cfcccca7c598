// Joins the page's parts, and runs the user's statements and imports one at a time.
import { ActivityPage } from './activity.js';
import { byId, compact, counted, element, note, showTabs } from './dom.js';
import { Editor } from './editor.js';
import { forgetView, showAnswer, showError, showMessage, showStatus } from './results.js';
import { loadCatalog, pathOf, schemaTree } from './schema.js';
import { execute, killQuery, login, quoteString, randomId, select, ServerError } from './server.js';
import { quoteName } from './statements.js';
import { onFiles, upload } from './upload.js';

/** @typedef {import('./statements.js').Statement} Statement */

const progressMilliseconds = 250;
const example = `-- Run this, then choose Line to see it as a chart.
SELECT toDate('2025-01-01') + number AS day, round(100 + 40 * sin(number / 9) + number / 2) AS visits
FROM numbers(120);
`;

const editor = new Editor(byId('editor', HTMLDivElement), example);
const activity = new ActivityPage(byId('activity-page', HTMLElement));
const filter = byId('filter', HTMLInputElement);
const databases = byId('database', HTMLSelectElement);
const signIn = byId('sign-in', HTMLDialogElement);
/** SET, USE, BEGIN and temporary tables last for as long as the page. */
const session = { session_id: randomId(), session_timeout: '3600' };
/** @type {AbortController | null} */
let running = null;

/** @param {'Query' | 'Activity'} name */
function showPage(name) {
  const show = (/** @type {boolean} */ isQuery) => () => {
    byId('query-page', HTMLElement).hidden = !isQuery;
    byId('activity-page', HTMLElement).hidden = isQuery;
    activity.refresh();
  };
  showTabs(byId('pages', HTMLElement), { Query: show(true), Activity: show(false) }, name);
}

function showSchema() {
  const tree = schemaTree(editor.catalog, filter.value, {
    insert: (text) => editor.insert(text),
    preview: (table) => work((signal) => preview(pathOf(table, editor.catalog.current), signal)),
  });
  byId('schema', HTMLDivElement).replaceChildren(...tree);
}

async function refreshSchema() {
  // In a transaction that has failed, the session answers nothing.
  const current = await select('SELECT currentDatabase()', session).then(
    ({ rows }) => String(rows[0]),
    () => editor.catalog.current,
  );
  editor.catalog = await loadCatalog(current);
  databases.replaceChildren(...editor.catalog.databases.map((name) => new Option(name, name, false, name === current)));
  showSchema();
}

/** @param {AbortController | null} controller */
function setRunning(controller) {
  running = controller;
  byId('cancel', HTMLButtonElement).hidden = controller === null;
  for (const id of ['run', 'run-all', 'choose-file']) {
    byId(id, HTMLButtonElement).disabled = controller !== null;
  }
}

/**
 * Does `task`, unless another is running, and shows its error.
 * @param {(signal: AbortSignal) => Promise<unknown>} task
 */
async function work(task) {
  if (running) {
    return;
  }
  const controller = new AbortController();
  setRunning(controller);
  showPage('Query');
  try {
    await task(controller.signal);
  } catch (error) {
    showStatus('');
    if (controller.signal.aborted) {
      showMessage(note(element('h2', {}, 'Cancelled')));
    } else if (error instanceof ServerError && error.sqlstate.startsWith('28')) {
      askToSignIn(login.password === '' ? '' : error.message);
    } else {
      showError(error);
    }
  }
  setRunning(null);
}

/**
 * Shows a query's progress, and passes a cancel on to it, until the result is called.
 * @param {string} id
 * @param {number} started
 * @param {AbortSignal} signal
 */
function watchQuery(id, started, signal) {
  let isWatching = true;
  const look = async () => {
    // It is repeated, since the first may come before the query has begun.
    await (signal.aborted && killQuery(id).catch(() => null));
    const sql = `SELECT read_rows, total_rows_approx, written_rows FROM system.processes WHERE query_id = ${quoteString(id)}`;
    const [read, total, written] = await select(sql).then(
      ({ rows }) => rows[0]?.map(Number) ?? [],
      () => [],
    );
    if (isWatching) {
      const facts = [
        since(started),
        total && `read ${compact(read)} of ${compact(total)} rows`,
        written && `wrote ${compact(written)}`,
      ];
      showStatus(facts.filter(Boolean).join(' · '), read < total ? read / total : null);
      timer = setTimeout(look, progressMilliseconds);
    }
  };
  let timer = setTimeout(look, progressMilliseconds);
  showStatus('Running', null);
  return () => {
    isWatching = false;
    clearTimeout(timer);
  };
}

/** @param {number} started */
function since(started) {
  const milliseconds = performance.now() - started;
  return milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

/**
 * @param {string} sql
 * @param {AbortSignal} signal
 */
async function runStatement(sql, signal) {
  signal.throwIfAborted();
  const id = randomId();
  const started = performance.now();
  const answer = await execute(sql, { ...session, query_id: id }).finally(watchQuery(id, started, signal));

  const read = Number(answer.summary.read_rows);
  const written = Number(answer.summary.written_rows);
  const facts = [
    answer.table && (answer.isCut ? 'The first ' : '') + counted(answer.table.rows.length, 'row'),
    answer.text && answer.isCut && 'Cut short',
    written && `${counted(written, 'row')} written`,
    since(started),
    read && !answer.isCut && `${compact(read)} rows read`,
  ];
  showStatus(facts.filter(Boolean).join(' · '));
  showAnswer(answer);
  return answer;
}

/**
 * Stops at the first that fails.
 * @param {Statement[]} statements
 */
function runStatements(statements) {
  return work(async (signal) => {
    let mayHaveChanged = false;
    try {
      for (const statement of statements) {
        const { table, text } = await runStatement(statement.sql, signal).catch((error) => {
          editor.markMistake(statement, error.message);
          throw error;
        });
        mayHaveChanged ||= !/^(SELECT|WITH)\b/i.test(statement.sql) || !(table || text);
      }
    } finally {
      await (mayHaveChanged && refreshSchema());
    }
  });
}

/**
 * @param {string} path
 * @param {AbortSignal} signal
 */
function preview(path, signal) {
  const sql = `SELECT * FROM ${path} LIMIT 100`;
  editor.append(sql);
  forgetView();
  return runStatement(sql, signal);
}

/**
 * @param {File} file
 * @param {AbortSignal} signal
 */
async function importFile(file, signal) {
  const started = performance.now();
  const onProgress = (/** @type {number} */ share) =>
    share < 1 ? showStatus(`Sending ${file.name}`, share) : showStatus(`Loading ${file.name}`, null);
  const { table, rows, notices } = await upload(file, session, onProgress, signal);
  const outcome = `Made the table ${table} with ${counted(rows, 'row')} in ${since(started)}`;
  await refreshSchema();
  await preview(quoteName(table), signal);
  showStatus([outcome, ...notices].join(' · '));
}

/** @param {string} refusal */
function askToSignIn(refusal) {
  byId('refusal', HTMLParagraphElement).textContent = refusal;
  byId('user-name', HTMLInputElement).value = login.user;
  signIn.showModal();
}

function connect() {
  byId('user', HTMLButtonElement).textContent = login.user;
  const welcome =
    'Ctrl Enter runs the statement at the cursor, and Ctrl Space completes a name. Drop a file here to make a table of it.';
  showMessage(note(element('h2', {}, 'Ask a question, or bring a file'), welcome));
  return work(refreshSchema);
}

signIn.addEventListener('submit', () => {
  login.user = byId('user-name', HTMLInputElement).value;
  login.password = byId('password', HTMLInputElement).value;
  connect();
});
byId('user', HTMLButtonElement).onclick = () => askToSignIn('');
byId('run', HTMLButtonElement).onclick = () => runStatements(editor.chosenStatements());
byId('run-all', HTMLButtonElement).onclick = () => runStatements(editor.allStatements());
byId('cancel', HTMLButtonElement).onclick = () => running?.abort();
filter.oninput = showSchema;
databases.onchange = () => work(() => select(`USE ${quoteName(databases.value)}`, session).finally(refreshSchema));
document.addEventListener('keydown', (event) => {
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    runStatements(event.shiftKey ? editor.allStatements() : editor.chosenStatements());
  } else if (event.key === 'Escape' && !event.defaultPrevented) {
    running?.abort();
  }
});
// An open transaction would otherwise hold its locks for an hour.
window.addEventListener('pagehide', () => select('SELECT 1', { ...session, close_session: '1' }));
onFiles((files) =>
  work(async (signal) => {
    for (const file of files) {
      await importFile(file, signal);
    }
  }),
);
connect();
