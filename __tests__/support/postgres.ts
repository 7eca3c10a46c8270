import { existsSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { freePort } from './free-port.ts';
import { requiresThat, skipUnless } from './tools.ts';
import { handOver, UNPRIVILEGED } from './unprivileged.ts';

const VERSIONS = '/usr/lib/postgresql';

/** Debian's PostgreSQL, on loopback and with no socket, until the test ends. Its clients go on the scratch PATH. */
export async function startPostgres(place) {
  skipUnless(process.platform === 'linux', "it uses Debian's PostgreSQL");
  const folders = existsSync(VERSIONS) ? readdirSync(VERSIONS).map((version) => join(VERSIONS, version, 'bin')) : [];
  const bin = folders.find((folder) => existsSync(join(folder, 'initdb')));
  requiresThat(bin, 'PostgreSQL is not installed');
  for (const client of ['psql', 'createdb', 'dropdb']) symlinkSync(join(bin, client), join(place.bin, client));

  const [folder, port] = [mkdtempSync(join(tmpdir(), 'harness-postgres-')), await freePort()];
  handOver(folder);
  const options = { ...UNPRIVILEGED, cwd: folder, env: { HOME: folder }, extendEnv: false };
  const run = (program, ...args) => execa(join(bin, program), args, options);
  await run('initdb', '--pgdata=data', '--username=ann', '--auth=trust', '--no-sync');
  const settings = ['-h', '127.0.0.1', '-p', String(port), '-k', '', '-F', '-c', 'log_connections=on'];
  const server = run('postgres', '-D', 'data', ...settings);
  const ended = server.catch(() => {});
  let log = '';
  server.stderr.on('data', (text) => {
    log += text;
  });
  onTestFinished(async () => {
    server.kill('SIGQUIT');
    await ended;
    rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
  });
  await expect.poll(() => log).toContain('ready to accept connections');

  const urlOf = (database) => `postgres://ann@127.0.0.1:${port}/${database}`;
  return {
    urlOf,
    ask: async (database, sql) => (await run('psql', urlOf(database), '-AtXc', sql)).stdout,
    connectionsTo: (database) => log.split(` database=${database} `).length - 1,
  };
}
