// ClickHouse's official client for Node.js.
import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { after, test } from 'node:test';
import { ClickHouseLogLevel, createClient } from '@clickhouse/client';
import { startServer } from './server.js';

const server = await startServer();
const options = { url: server.url, log: { level: ClickHouseLogLevel.OFF } };
const client = createClient(options);
const compressing = createClient({ ...options, compression: { request: true, response: true } });
after(() => Promise.all([client.close(), compressing.close(), server.stop()]));

/**
 * @param {string} query
 * @param {Record<string, unknown>} query_params
 */
async function rowsOf(query, query_params = {}, through = client) {
  return (await through.query({ query, query_params, format: 'JSONEachRow' })).json();
}

test('it creates, inserts and queries', async () => {
  assert.ok((await client.ping()).success);
  await client.command({
    query: 'CREATE TABLE t (id UInt32, name Nullable(String), tags Array(String)) ENGINE = MergeTree ORDER BY id',
  });
  const values = [
    { id: 1, name: "it's", tags: ['a'] },
    { id: 2, name: null, tags: [] },
  ];
  const { summary, query_id } = await client.insert({ table: 't', values, format: 'JSONEachRow' });
  assert.equal(summary?.written_rows, '2');
  assert.deepEqual(await rowsOf('SELECT * FROM t ORDER BY id'), values);
  assert.deepEqual(
    await rowsOf('SELECT query_kind FROM system.query_log WHERE query_id = {query_id:String}', { query_id }),
    [{ query_kind: 'Insert' }],
  );
  await client.insert({ table: 't', values: [[3, 'c', []]] });
  const document = await (await client.query({ query: 'SELECT max(id) AS id FROM t' })).json();
  assert.deepEqual([document.meta, document.data], [[{ name: 'id', type: 'UInt32' }], [{ id: 3 }]]);
});

test('parameters keep their values', async () => {
  const values = {
    text: "a'\t\n\\",
    list: ["'", '\\'],
    map: new Map([['k', 1]]),
    none: null,
    time: new Date(86_400_000),
    flag: true,
  };
  const query = `SELECT {text:String} AS text, {list:Array(String)} AS list, {map:Map(String, UInt8)} AS map,
    {none:Nullable(Int32)} AS none, {time:DateTime} AS time, {flag:Bool} AS flag`;
  assert.deepEqual(await rowsOf(query, values), [{ ...values, map: { k: 1 }, time: '1970-01-02 00:00:00' }]);
});

test('rows stream both ways, compressed', async () => {
  await client.command({ query: 'CREATE TABLE many (id UInt32, text String) ENGINE = MergeTree ORDER BY id' });
  const rows = Array.from({ length: 30_000 }, (_, id) => ({ id, text: `row ${id}` }));
  await compressing.insert({ table: 'many', values: Readable.from(rows), format: 'JSONEachRow' });
  const result = await compressing.query({ query: 'SELECT * FROM many ORDER BY id', format: 'JSONEachRow' });
  assert.equal(result.response_headers['content-encoding'], 'gzip');
  const received = [];
  for await (const batch of result.stream()) {
    received.push(...batch.map((row) => row.json()));
  }
  assert.deepEqual(received, rows);
});

test('an error has its code and name, before and after the first row', async () => {
  await assert.rejects(rowsOf('SELECT * FROM absent'), { code: '60', type: 'UNKNOWN_TABLE' });
  const query = 'SELECT number, intDiv(1, 200000 - number) FROM numbers(300000) SETTINGS max_threads = 1';
  const result = await client.query({ query, format: 'JSONEachRow' });
  await assert.rejects(result.stream().toArray(), { type: 'ILLEGAL_DIVISION' });
});

test('progress comes in headers, and a failure after it is still a failure', async () => {
  const clickhouse_settings = /** @type {const} */ ({
    send_progress_in_http_headers: 1,
    http_headers_progress_interval_ms: '10',
  });
  const { response_headers } = await client.command({ query: 'SELECT sleep(0.2)', clickhouse_settings });
  assert.match(String(response_headers['x-clickhouse-progress']), /"elapsed_ns"/);
  const failing = client.command({ query: 'SELECT throwIf(sleep(0.2) = number) FROM numbers(1)', clickhouse_settings });
  await assert.rejects(failing, { type: 'FUNCTION_THROW_IF_VALUE_IS_NON_ZERO' });
});
