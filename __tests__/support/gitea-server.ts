// The global set-up of the forge suite: one real Gitea on loopback, which `gitea.ts` then talks to.
import { chownSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import which from 'which';
import { freePort } from './free-port.ts';

export const PASSWORD = 'a-password-for-tests';
const NOBODY = 65534;

const settings = (folder, port) => `
RUN_MODE = prod
WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[oauth2]
ENABLED = false
[api]
; Small pages, so that every test reads more than one.
MAX_RESPONSE_ITEMS = 3
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`;

export default async function startGitea({ provide }) {
  const program = which.sync('gitea', { nothrow: true });
  if (!program) return undefined;
  const [folder, port] = [mkdtempSync(join(tmpdir(), 'harness-gitea-')), await freePort()];
  const config = join(folder, 'app.ini');
  writeFileSync(config, settings(folder, port));
  // Gitea refuses to run as root.
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) for (const path of [folder, config]) chownSync(path, NOBODY, NOBODY);
  const env = { HOME: folder, USER: 'gitea', PATH: `${dirname(which.sync('git'))}:/usr/bin:/bin` };
  const gitea = (...args) =>
    execa(program, ['--config', config, ...args], { ...user, env, extendEnv: false, cwd: folder });

  await gitea('migrate');
  const account = ['--username', 'site-admin', '--password', PASSWORD, '--email', 'site-admin@example.com'];
  await gitea('admin', 'user', 'create', '--admin', '--must-change-password=false', ...account);
  const server = gitea('web');
  const ended = server.catch((error) => error);
  const url = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${url}/api/healthz`).catch(() => null))?.ok) {
    const failure = await Promise.race([ended, sleep(100)]);
    if (failure) throw failure;
  }
  provide('gitea', url);

  return async () => {
    server.kill('SIGKILL');
    await ended;
    rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
  };
}
