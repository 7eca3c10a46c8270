import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { parse, stringify } from 'yaml';
import { freePort } from './free-port.ts';
import { USER_CONFIG } from './scratch.ts';
import { requires } from './tools.ts';

/** bcrypt's form, of no password that anyone has. */
const PASSWORD_HASH = `$2a$10$${'a'.repeat(53)}`;

/**
 * A real ntfy on loopback, set as the user's topic, and the phone that reads it. With `isClosed`, only `token` may read
 * and write. The server is not running until `start`.
 */
export async function phoneOf(place, { name = randomBytes(16).toString('hex'), isClosed = false, notify = {} } = {}) {
  const program = requires('ntfy');
  const server = `http://127.0.0.1:${await freePort()}`;
  const token = `tk_${randomBytes(15).toString('hex').slice(1)}`;
  const headers = isClosed ? { Authorization: `Bearer ${token}` } : {};
  const address = `${server}/${name}`;
  const settings = {
    'listen-http': new URL(server).host,
    'visitor-request-limit-exempt-hosts': '127.0.0.1',
    ...(isClosed && {
      'auth-file': join(place.base, 'ntfy-users.db'),
      'auth-default-access': 'deny-all',
      'auth-users': [`me:${PASSWORD_HASH}:user`],
      'auth-access': [`me:${name}*:rw`],
      'auth-tokens': [`me:${token}`],
    }),
  };
  place.write({
    '../ntfy.yml': stringify(settings),
    [USER_CONFIG]: stringify({ ...parse(place.read(USER_CONFIG)), notify: { ntfy: address, ...notify } }),
  });

  async function messages() {
    const text = await (await fetch(`${address}/json?poll=1`, { headers })).text();
    return text
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  }
  const latest = async (pattern) => (await messages()).findLast(({ title }) => pattern.test(title));

  return {
    name,
    address,
    token,
    messages,
    async start() {
      const child = execa(program, ['serve', '--config', place.path('../ntfy.yml')], {
        env: { HOME: place.home },
        extendEnv: false,
        reject: false,
      });
      onTestFinished(async () => {
        child.kill('SIGKILL');
        await child;
      });
      await expect.poll(() => fetch(`${server}/v1/health`).then(({ ok }) => ok)).toBe(true);
    },
    /** Waits for a notification with such a title. */
    async shows(pattern) {
      await expect.poll(() => latest(pattern)).toBeDefined();
      return latest(pattern);
    },
    /** Does what the app does with a button, or sends another text to the same place. */
    async press({ actions }, label, text = undefined) {
      const { url, method, headers, body } = actions.find((action) => action.label === label);
      expect((await fetch(url, { method, headers, body: text ?? body })).status).toBe(200);
    },
  };
}
