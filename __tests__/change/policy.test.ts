import { expect, test } from 'vitest';
import { pathViolation } from '../../source/workspace/policy.ts';

const OPEN = { allowed_roots: ['.'], protected: [] };

test.each([
  ...['.env', '.ENV', 'app/.env.local', '.env.production', 'ops/id_rsa', 'ID_ED25519', 'Secrets.json', 'credentials'],
  ...['a/credentials.json', 'appsettings.Production.json', 'appsettings.development.json', 'appsettings.Local.json'],
  ...['tls/a.PEM', 'a.key', 'a.pfx', 'a.p12', 'a.snk', 'app\\.env', './.env', '.env-prod', '.env_local'],
])('%s is a secret', (path) => {
  expect(pathViolation(path, OPEN)).toBe(`${path} is a secret file, which no setting allows.`);
});

test.each([
  '.env.example',
  '.env-example',
  '.env.local.sample',
  'id_rsa.pub',
  'credentials/index.ts',
  'appsettings.json',
  'a..b',
  'key',
])('%s is allowed', (path) => expect(pathViolation(path, OPEN)).toBeNull());

test.each(['/tmp/a', '\\a', 'C:\\a', 'c:a', '../a', 'a/../b', 'a\\..\\b'])('%s leaves the project', (path) => {
  expect(pathViolation(path, OPEN)).toMatch(/absolute path|inside the project/);
});

test.each([
  ['ci', 'CI/build.yml', true],
  ['ci/', 'ci/build.yml', true],
  ['/ci', 'ci/build.yml', true],
  ['ci', 'city.txt', false],
  ['*.lock', 'deep/down/Cargo.LOCK', true],
  ['db/*/up.sql', 'db/001/up.sql', true],
  ['db/*', 'db/001/up.sql', true],
  ['**/fixtures', '.hidden/fixtures/a', true],
  ['app/[id]', 'app/[id]/page.tsx', true],
  ['!keep', 'other.txt', false],
  ['caf\u00e9', 'cafe\u0301/menu', true],
])('the rule %s, on %s, protects: %s', (rule, path, isProtected) => {
  const expected = isProtected ? `${path} is protected by the rule "${rule}".` : null;
  expect(pathViolation(path, { ...OPEN, protected: [rule] })).toBe(expected);
});

test('a root allows what is inside it, and not its namesakes', () => {
  const policy = { allowed_roots: ['./src/', 'docs\\api', 'README.md'], protected: [] };
  for (const path of ['src/a', 'docs/api/a', 'README.md']) expect(pathViolation(path, policy)).toBeNull();
  for (const path of ['src2/a', 'SRC/a', 'docs/a']) expect(pathViolation(path, policy)).toMatch(/outside the allowed/);
});
