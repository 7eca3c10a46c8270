import { expect, test } from 'vitest';
import { criteriaInIssue, issueBoard } from '../../source/tasks/issues.ts';

const WHOLE = ['All that the issue asks for is done: Title'];

test.for([
  ['a checklist', 'Why.\n\n- [ ] One\n* [ ] Two\n  more', ['One', 'Two more']],
  ['a checklist from a browser', '- [ ] One\r\n- [ ] Two\r\n', ['One', 'Two']],
  ['a nested checklist', '- [ ] One\n  - [ ] Part\n- [ ] Two', ['One', 'Part', 'Two']],
  [
    'a ticked box of a form',
    '- [x] I searched for duplicates\n\n### Expected behaviour\n\nIt adds up.\n\n### Actual\n\nNo.',
    ['It adds up.'],
  ],
  ['a list under a label', '**Acceptance criteria**\n\n1. One\n2. Two\n\nNotes:\n\n- Other', ['One', 'Two']],
  ['an empty field of a form', '### Expected\n\n_No response_', WHOLE],
  ['boxes in a code block', 'It shows:\n\n```\n- [ ] One\n```', WHOLE],
  ['no text', '', WHOLE],
])("an issue's criteria, from %s", ([, body, criteria]) => {
  expect(criteriaInIssue('Title', body)).toEqual(criteria);
});

test('an issue waits for another that it names, if that is in the run', () => {
  const issue = (number, body) => ({ number, title: 'Title', body, comments: [] });
  const { sprints } = issueBoard([issue(1, 'See #2'), issue(2, 'Depends on #1, blocked by #7')], () => 'pending');
  expect(sprints[0].features.map(({ dependencies }) => dependencies)).toEqual([[], ['issue-1']]);
});
