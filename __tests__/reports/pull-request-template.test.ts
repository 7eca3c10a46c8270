import { expect, test } from 'vitest';
import { fillTemplate } from '../../source/reports/pull-request-template.ts';

const PARTS = {
  closes: 'Closes #7',
  tried: '',
  asked: 'ASKED',
  attention: 'LOOK',
  criteria: 'MET',
  gates: 'GREEN',
  proof: 'PROVEN',
  cost: 'COST',
};
const TEMPLATE =
  '# Description\n\n<!-- Say why -->\nFixes #123\n\n## How has this been tested?\n\n## Related issues\n\n- [ ] I signed\n';

test("parts go under the template's headings, the rest follow it, and its example closes nothing", () => {
  expect(fillTemplate(TEMPLATE, PARTS, 10_000).split(/\n+/)).toEqual([
    ...['# Description', 'ASKED', 'Fixes issue #123', '## How has this been tested?', 'GREEN'],
    ...['## Related issues', 'Closes #7', '- [ ] I signed', '## What to look at first', 'LOOK', '## Criteria', 'MET'],
    ...['## Proof that the tests test the change', 'PROVEN', '## Cost', 'COST'],
  ]);
});

test('a template saved on Windows gives the same body', () => {
  expect(fillTemplate(`\ufeff${TEMPLATE.replaceAll('\n', '\r\n')}`, PARTS, 10_000)).toBe(
    fillTemplate(TEMPLATE, PARTS, 10_000),
  );
});

test('a body stays under the limit, and only its long parts are cut', () => {
  const long = '- a line of evidence\n'.repeat(20_000);
  const body = fillTemplate(`## Notes\n\n${long}`, { ...PARTS, criteria: long, attention: long }, 50_000);
  expect(body.length).toBeGreaterThan(45_000);
  expect(body.length).toBeLessThanOrEqual(50_000);
  expect(body).toMatch(/^Closes #7.*ASKED.*left out for length.*GREEN.*PROVEN.*COST$/s);
});
