import { expect, test } from 'vitest';
import { newAttempt } from '../../source/model/attempt.ts';
import { runsTests } from '../../source/model/gates.ts';
import { whyUnverified } from '../../source/model/receipt.ts';

test.each([
  ...['npm test', 'npm run test:unit', 'pytest -q', 'npx vitest@latest run', 'ctest', 'python -m unittest'],
  ...['npx jest --ci', 'node_modules/.bin/mocha', 'bundle exec rspec', 'vendor/bin/phpunit', 'cargo nextest run'],
  ...['gotestsum', './runtests.sh', './gradlew integrationTest', 'node a_test.js', 'bats t', 'tox'],
])('%s runs tests', (run) => {
  expect(runsTests({ name: 'check', run })).toBe(true);
});

test.each([
  ...['npx eslint@latest .', 'docker run lint:LATEST', 'npm run checkLatest', 'tsc -p strictest.json', 'cosign attest'],
  ...['node updateStatus.js', 'eslint contest/', 'prettier --check jest.config.js', 'tox -e lint', 'javac A.java'],
])('%s runs none', (run) => {
  expect(runsTests({ name: 'check', run })).toBe(false);
});

test('a gate named setup is a gate, and a set-up that failed is none', () => {
  const attempt = newAttempt({ key: 's/a', id: 'a', title: 'A', sprint: 's', fingerprint: '' }, 0);
  const why = (result) =>
    whyUnverified({ ...attempt, review: { criteria: [] }, gates: [{ name: 'setup', ...result }] });
  expect([why({ passed: true }), why({ passed: false })]).toEqual([[], []]);
  expect(why({ passed: false, builtIn: 'setup' })).toEqual(['No gate ran on it.']);
});
