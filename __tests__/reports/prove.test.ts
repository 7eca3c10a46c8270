import { expect, test } from 'vitest';
import { attentionFromProof, note } from '../../source/model/attention.ts';
import { NOTHING_MEASURED } from '../../source/model/proof.ts';
import { annotations, jobSummary } from '../../source/reports/prove-github.ts';
import { proveText } from '../../source/reports/prove-text.ts';
import { withoutWorkflowCommands } from '../../source/reports/workflow-commands.ts';

const path = 'src/a,b:%.js';
const proof = {
  ...NOTHING_MEASURED,
  ...{ grade: 'unproven', reason: 'Too few lines run.', noAnswer: null },
  lines: [{ path, run: [2], notRun: [3] }],
  unnoticedBreaks: [{ path, line: 2, from: '<', to: '<=' }],
};
const code = ['function tax(n) {', '  if (n < 5)', '    return 0;'];
const hunk = code.map((text, index) => ({ sign: index > 0 ? '+' : ' ', text, number: index + 1 }));
const result = { gates: [], proof, attention: attentionFromProof(proof, null), diff: [{ path, hunks: [hunk] }] };

test('each gap has its lines under it, with marks, and the verdict has the count', () => {
  expect(proveText(result).split('\n')).toEqual([
    'To look at:',
    `- ${path}:3: No test runs line 3.`,
    '    2 ! + if (n < 5)',
    '    3 ✗ +   return 0;',
    `- ${path}:2: No test's assertion noticed when \`<\` became \`<=\`.`,
    '    1     function tax(n) {',
    '    2 ! +   if (n < 5)',
    '',
    'Unproven. Too few lines run. The tests run 1 of 2 lines.',
  ]);
});

test('annotations are escaped, and their paths start at the top of the repository', () => {
  const attention = [result.attention[1], note('overridden', null, '100%\n::error::x')];
  expect(annotations({ ...result, attention }, 'web/')).toEqual([
    '::warning file=web/src/a%2Cb%3A%25.js,line=3,title=harness%3A not run::No test runs line 3.',
    '::warning title=harness%3A overridden::100%25%0A: :error::x',
  ]);
});

test('outside text gives the runner no command, and the summary no image or tag', () => {
  const text = '::error::a\n \t::add-mask::b\r\n\u001b[0m::stop-commands::c\nsee ##[error]d, std::e';
  expect(withoutWorkflowCommands(text)).toBe(
    ': :error::a\n \t: :add-mask::b\n: :stop-commands::c\nsee ## [error]d, std::e',
  );
  const summary = jobSummary({ ...result, attention: [note('overridden', null, '<img src=x> ![a](b)\n# c')] });
  expect(summary).toContain('1 of 2 lines');
  expect(summary).not.toMatch(/<img|!\[|\]\(|^# c/m);
});
