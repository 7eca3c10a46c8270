import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createRedactor, guardedSecrets } from '../../source/agents/redact.ts';
import { configSchema } from '../../source/config/schema.ts';

const config = configSchema.parse({ providers: { kimi: { token_env: 'WORK_LOGIN' } } });
const redactorFor = (env) => createRedactor(config, env);

test.each([
  ['ANTHROPIC_API_KEY', 'sk-a.b+c(1)$&'],
  ['WORK_LOGIN', 'plainword'],
  ['GITHUB_TOKEN', 'gh-0123456789'],
  ['AWS_SECRET_ACCESS_KEY', '/abc/DEF0123456789'],
  ['PGPASSWORD', 'Tr0ub4dor'],
  ['STRIPE_SECRET_LIVE', 'live_0123456789'],
])('%s is hidden', (name, value) => {
  expect(redactorFor({ [name]: value }).text(`a ${value} b ${value}`)).toBe('a [redacted] b [redacted]');
});

test.each([
  ['ANTHROPIC_API_KEY', 'test'],
  ['POSTGRES_PASSWORD', 'postgres'],
  ['SSH_KEY', '/home/me/.ssh/id.pem'],
  ['TOKEN_FILE', '/run/secrets/token'],
  ['MAX_THINKING_TOKENS', '100000000'],
  ['PATH', '/usr/local/bin'],
])('%s=%s is left', (name, value) => {
  expect(redactorFor({ [name]: value }).text(value)).toBe(value);
});

test('a secret is hidden inside a longer value, when escaped as JSON, and line by line', () => {
  const line = 'QUJDREVGR0hJSktMTU5PUFFSU1RVVldY';
  const { text } = redactorFor({
    DATABASE_URL: 'postgres://app:s3cret-pass@db/shop',
    APP_SECRET: 'quote"and\\slash',
    DEPLOY_KEY: `-----BEGIN-----\n${line}\n-----END-----`,
  });
  expect(text('postgres://app:s3cret-pass@db/shop')).toBe('postgres://app:[redacted]@db/shop');
  expect(text(JSON.stringify('quote"and\\slash'))).toBe('"[redacted]"');
  expect(text(line)).toBe('[redacted]');
});

test('every string of a JSON value is redacted, in a copy', () => {
  const reply = { notes: ['key sk-12345678', null, 3], 'sk-12345678': true };
  expect(redactorFor({ OPENAI_API_KEY: 'sk-12345678' }).value(reply)).toEqual({
    notes: ['key [redacted]', null, 3],
    '[redacted]': true,
  });
  expect(reply.notes[0]).toBe('key sk-12345678');
});

test('a stream holds back only what could begin a secret', () => {
  const stream = redactorFor({ OPENAI_API_KEY: 'sk-12345678' }).stream();
  expect(['a task', ' sk-12', '345678', ' sk-1', '!', ' s'].map(stream.push)).toEqual([
    'a ta',
    'sk ',
    '[redacted]',
    ' ',
    'sk-1!',
    ' ',
  ]);
  expect(stream.flush()).toBe('s');
});

test('however the text is split, a stream gives what the whole text does', () => {
  const letters = (minLength, maxLength) => fc.string({ unit: fc.constantFrom('a', 'b'), minLength, maxLength });
  const property = fc.property(
    letters(8, 9),
    letters(8, 12),
    fc.array(letters(0, 9), { minLength: 20 }),
    (one, other, chunks) => {
      const redactor = redactorFor({ OPENAI_API_KEY: one, GEMINI_API_KEY: other });
      const stream = redactor.stream();
      expect(chunks.map(stream.push).join('') + stream.flush()).toBe(redactor.text(chunks.join('')));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test.each([
  ['STRIPE_KEY', 'live_9f8e7d6c5b4a', true],
  ['DB_PASSWORD', 'correct-horse-battery', true],
  ['API_TOKEN', 'dummy-9f8e7d6c5b4a', true],
  ['SONAR_PROJECT_KEY', 'shop-api', false],
  ['TOKEN_HEADER', 'Authorization', false],
  ['TOKEN_EXPIRY', '86400000', false],
  ['API_KEY', 'your-stripe-key-here', false],
  ['SECRET_KEY', 'change-me-in-production', false],
  ['JWT_SECRET', 'test-secret', false],
  ['DB_PASSWORD', 'password123', false],
  ['API_KEY', '<paste it>', false],
])('whether a change is refused for the value of %s=%s: %s', (name, value, isRefused) => {
  expect(guardedSecrets(config, new Map([['.env', { [name]: value }]]))).toEqual(
    isRefused ? [{ value, origin: `it is from ${name} in .env` }] : [],
  );
});
