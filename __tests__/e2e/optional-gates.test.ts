import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

const WORKFLOW = '.github/workflows/ci.yml';
const workflow = (...runs) => ({ on: 'push', jobs: { check: { steps: runs.map((run) => ({ run })) } } });
const gatesOf = async (place, id) => (await place.receipt(id)).measured.gates.map(({ run }) => run);

test('a detected linter that is red or missing is left out, and one that is green holds', async () => {
  const place = project({
    config: null,
    files: {
      'package.json': { scripts: { lint: 'exit 1', spelling: 'test ! -e typo', test: 'node --test' } },
      [WORKFLOW]: workflow('npm run lint', 'npm run spelling', 'shellcheck a.sh', 'npm test'),
    },
    script: { lucy: ({ round }, { sh }) => void sh(round === 1 ? 'touch typo' : 'rm typo') },
  });
  const { stderr } = await place.expectExit(0, 'code');
  expect(stderr).toMatch(/Gate lint .* is left out .* red before any work/);
  expect(stderr).toMatch(/Gate shellcheck .* is left out .* not installed/);
  const leftOut = (await place.status()).attention.filter(({ kind }) => kind === 'gate_left_out');
  expect(leftOut.map(({ text }) => text.split(' ')[1])).toEqual(['lint', 'shellcheck']);
  expect(place.turns('lucy')).toHaveLength(2);
  expect(await gatesOf(place, 'a')).toEqual(['npm run spelling', 'npm test']);
});

test('prove leaves out one that is red on the base too, and fails on one that the work turned red', async () => {
  const gates = [
    { name: 'old', run: 'exit 1', optional: true, fallback: 'true' },
    { name: 'new', run: 'test ! -e typo', optional: true },
  ];
  const place = project({ config: { gates } });
  place.write({ typo: '' });
  const report = JSON.parse((await place.expectExit(1, 'prove', 'HEAD', '--json')).stdout);
  expect(report.gates).toMatchObject([
    { name: 'old', run: 'true', passed: true },
    { name: 'new', passed: false },
  ]);
  expect(report.attention).toMatchObject([{ kind: 'gate_left_out', text: expect.stringContaining('Gate old') }]);
});
