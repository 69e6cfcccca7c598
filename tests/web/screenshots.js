// `node tests/web/screenshots.js FOLDER` saves pictures of the console. `console.png` is the one in the README.
import { join } from 'node:path';
import { idle, run, startBrowser, write } from './browser.js';
import { startServer } from './server.js';

const server = await startServer();
const browser = await startBrowser();
try {
  await server.sql(`CREATE TABLE visits ENGINE = MergeTree ORDER BY time AS
    SELECT toDateTime('2025-01-01 00:00:00') + toUInt32(7776000 * sqrt(number / 3e6)) AS time,
           toLowCardinality(['/', '/docs', '/', '/blog', '/docs', '/'][number % 6 + 1]) AS page,
           toUInt32(cityHash64(number) % 90000) AS visitor, toUInt16(cityHash64(number, 1) % 900) AS milliseconds
    FROM numbers(3000000) WHERE toDayOfWeek(time) < 6 OR number % 7 < 4`);
  await server.sql(
    'CREATE TABLE pages (page String, title String, tags Array(String)) ENGINE = MergeTree ORDER BY page',
  );

  const page = await browser.newPage({ viewport: { width: 1100, height: 620 } });
  const save = (/** @type {string} */ name) => page.screenshot({ path: join(process.argv[2], `${name}.png`) });
  await page.goto(server.url);
  await page.getByText('visits', { exact: true }).last().waitFor();
  await idle(page);
  await save('welcome');
  await page.locator('#schema').getByText('visits').click();
  await run(
    page,
    'SELECT toDate(time) AS day, page, uniq(visitor) AS visitors\nFROM visits\nGROUP BY day, page\nORDER BY day, page;',
  );
  await page.getByRole('button', { name: 'Line' }).click();
  await page.locator('polyline').first().waitFor();
  await save('console');
  await run(page, 'SELECT page, count(), uniq(visitor) FROM visits GROUP BY page');
  await page.getByRole('button', { name: 'Bar' }).click();
  await page.emulateMedia({ colorScheme: 'dark' });
  await save('bars');
  await page.getByRole('button', { name: 'Table', exact: true }).click();
  await page.emulateMedia({ colorScheme: 'light' });
  await run(page, 'SELECT *, NULL FROM visits LIMIT 500');
  await write(page, 'SELECT ');
  await page.keyboard.type('vi');
  await save('grid');
  await run(page, 'SELECT pgae FROM visits');
  await save('error');
  await page.getByRole('button', { name: 'Activity' }).click();
  await page.getByText('default.visits').first().waitFor();
  await save('activity');
} finally {
  await browser.close();
  await server.stop();
}
