import assert from 'node:assert/strict';
import { after, afterEach, before, test } from 'node:test';
import { splitStatements } from '../../src/http/console/statements.js';
import { idle, run, startBrowser, write } from './browser.js';
import { startServer } from './server.js';

const markup = '<img src=x onerror=alert(1)>';
const endless = 'SELECT sum(cityHash64(number)) FROM numbers(1000000000000) SETTINGS max_threads = 1';

const server = await startServer();
const browser = await startBrowser();
const page = await browser.newPage();
page.setDefaultTimeout(30_000);
/** @type {string[]} */
const faults = [];

const cells = () => page.locator('#result tbody td:not(.position)').allTextContents();
const button = (/** @type {string} */ name) => page.getByRole('button', { name, exact: true });

before(async () => {
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('request', (request) => request.url().startsWith(server.url) || faults.push(request.url()));
  page.on('console', (message) => message.text().includes('Content Security Policy') && faults.push(message.text()));
  await server.sql('CREATE TABLE visits (day Date, hits UInt64) ENGINE = MergeTree ORDER BY day');
  await server.sql(
    "INSERT INTO visits VALUES ('2025-01-01', 9), ('2025-01-02', 18446744073709551615), ('2025-01-03', 10)",
  );
  await page.goto(server.url);
  await page.locator('#schema').getByText('visits').waitFor();
});
afterEach(() => assert.deepEqual(faults, []));
after(() => Promise.all([browser.close(), server.stop()]));

test('a script is cut at terminators outside of texts and comments', () => {
  const script = "-- a;\nSELECT ';', 'it\\'s;' /* ; */; ; SELECT `a;`, $$;$$\\G SELECT 3";
  assert.deepEqual(
    splitStatements(script).map(({ sql }) => sql),
    ["SELECT ';', 'it\\'s;' /* ; */", 'SELECT `a;`, $$;$$\nFORMAT Vertical', 'SELECT 3'],
  );
});

test('the grid keeps every digit, and sorts numbers by value', async () => {
  await run(page, 'SELECT hits FROM visits ORDER BY day');
  assert.deepEqual(await cells(), ['9', '18446744073709551615', '10']);
  await page.locator('#result th button').click();
  assert.deepEqual(await cells(), ['9', '10', '18446744073709551615']);
  await run(page, "SELECT 'a\\tb\\\\', NULL, ['it\\'s']");
  assert.deepEqual(await cells(), ['a\tb\\', 'NULL', "['it\\'s']"]);
});

test('a long result is cut, and its grid grows as it is scrolled', async () => {
  await run(page, 'SELECT number FROM numbers(1000000000)');
  assert.match(await page.locator('#status').innerText(), /^The first 100,000 rows/);
  await page.locator('#result tbody tr').last().scrollIntoViewIfNeeded();
  await page.locator('#result tbody tr').nth(300).waitFor({ state: 'attached' });
});

test('data and names stay text', async () => {
  await run(
    page,
    `CREATE TABLE "${markup}" ENGINE = Memory AS SELECT '${markup}' AS "${markup}", 1; SELECT * FROM "${markup}"`,
  );
  assert.deepEqual(await cells(), [markup, '1']);
  await page.locator('#schema').getByText(markup).first().waitFor();
  await button('Bar').click();
  await page.locator('#result rect').waitFor();
  assert.equal(await page.locator('img[src=x]').count(), 0);
  await button('Table').click();
});

test('a chart has a mark for each row', async () => {
  await run(page, 'SELECT day, hits % 7 FROM visits');
  await button('Line').click();
  await page.locator('#result polyline').waitFor();
  assert.equal(await page.locator('#result circle').count(), 3);
  await button('Table').click();
});

test('\\G shows rows vertically', async () => {
  await run(page, 'SELECT 1 AS one\\G');
  assert.match(await page.locator('#result pre').innerText(), /^Row 1:\n─+\none: 1/);
});

test('an error stops a script and marks its place, also after the first rows', async () => {
  await run(page, 'SELECT 1;\nSELECT hist FROM visits;\nDROP TABLE visits');
  assert.match(await page.locator('.error').innerText(), /42703.*hist/s);
  assert.equal(await page.locator('.mistake').innerText(), 'hist');
  assert.equal(await server.sql('EXISTS visits'), '1\n');
  await run(
    page,
    'SELECT hex(SHA512(toString(number))), intDiv(1, 90000 - number) FROM numbers(99000) SETTINGS max_threads = 1',
  );
  assert.match(await page.locator('.error').innerText(), /22012.*division by zero/s);
});

test('completion offers the columns of the tables in the statement', async () => {
  await write(page, ' FROM visits ORDER BY day LIMIT 1');
  await page.keyboard.press('Home');
  await page.keyboard.press('Control+Home');
  await page.keyboard.type('SELECT hi');
  await page.locator('.CodeMirror-hint-active', { hasText: 'hitsUInt64' }).waitFor();
  await page.keyboard.press('Tab');
  await page.keyboard.press('Control+Enter');
  await idle(page);
  assert.deepEqual(await cells(), ['9']);
});

test('a running query is listed beside the parts, and can be cancelled', async () => {
  await write(page, endless);
  await page.keyboard.press('Control+Enter');
  await page.locator('#status', { hasText: /\d m?s/ }).waitFor();
  await button('Activity').click();
  await page.locator('#activity-page').getByText(endless).waitFor();
  await page.locator('#activity-page').getByText('default.visits').waitFor();
  await button('Query').click();
  await page.locator('#cancel').click();
  await page.getByText('Cancelled', { exact: true }).waitFor();
  assert.equal(await server.sql("SELECT count() FROM system.processes WHERE query LIKE 'SELECT sum%'"), '0\n');
});

test('a dropped file becomes a table', async () => {
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(['postcode,people\n01067,5\n10115,7\n'], 'towns.csv'));
    return transfer;
  });
  await page.dispatchEvent('body', 'dragenter', { dataTransfer });
  await page.dispatchEvent('#drop-zone', 'drop', { dataTransfer });
  await page.locator('#status', { hasText: 'towns with 2 rows' }).waitFor();
  assert.deepEqual(await cells(), ['01067', '5', '10115', '7']);
});

test('a server with a password asks for it', async () => {
  await server.sql("ALTER USER default PASSWORD 'sésame'");
  await page.reload();
  await page.getByLabel('Password').fill('wrong');
  await button('Sign in').click();
  await page.locator('#refusal', { hasText: 'password' }).waitFor();
  await page.getByLabel('Password').fill('sésame');
  await button('Sign in').click();
  await page.locator('#schema').getByText('visits').waitFor();
});
