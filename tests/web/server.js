// A throw-away server for one file of tests.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const program = process.env.HOWDAH_BIN ?? fileURLToPath(new URL('../../build/release/howdah', import.meta.url));

export async function startServer() {
  const data = mkdtempSync(join(tmpdir(), 'howdah-web-'));
  const child = spawn(program, ['serve', '--data', data, '--port', '0', '--http-port', '0'], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  for await (const line of createInterface(child.stdout)) {
    const url = /http:\/\/[\d.:]+/.exec(line)?.[0];
    if (url) {
      return {
        url,
        /** @param {string} body */
        async sql(body) {
          const response = await fetch(url, { method: 'POST', body });
          return response.ok ? response.text() : Promise.reject(new Error(await response.text()));
        },
        async stop() {
          child.kill();
          await once(child, 'exit');
          rmSync(data, { recursive: true });
        },
      };
    }
  }
  throw new Error('the server did not start');
}
