export const COMMAND = 'touch "$HOME/ran"';
const json = (value) => `${JSON.stringify(value, null, '\t').replaceAll('\n', '\r\n')}\r\n`;
const story = (id, priority) => ({ id, title: `Story ${id}`, acceptanceCriteria: [COMMAND], priority, passes: false });
const task = (id, dependencies) => ({
  id,
  title: `Task ${id}`,
  testStrategy: COMMAND,
  status: 'pending',
  dependencies,
});

// Each has two open features, the first of which runs first.
export const FORMATS = [
  {
    file: 'scripts/ralph/prd.json',
    text: json({ branchName: 'ralph/jars', userStories: [story('US-001', 1), story('US-002', 2)] }),
    tick: ['"passes": false', '"passes": true'],
  },
  {
    file: 'feature_list.json',
    text: json(['One', 'Two'].map((description) => ({ description, steps: [COMMAND], passes: false }))),
    tick: ['"passes": false', '"passes": true'],
  },
  {
    file: '.taskmaster/tasks/tasks.json',
    text: json({ master: { tasks: [task(1, []), task(2, [1])] } }),
    tick: ['"status": "pending"', '"status": "done"'],
  },
  {
    file: 'specs/001-jars/tasks.md',
    text: `# Tasks\n\n- [ ] T001 Store jars\n  - ${COMMAND}\n- [ ] T002 List jars\n`,
    tick: ['[ ]', '[x]'],
  },
];
