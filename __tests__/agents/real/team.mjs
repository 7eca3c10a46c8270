// A script for the model server that plays every persona, and a project for them to work on.
export const AT_WORK = 'Handling the rate limit 429 error.';
const CRITERION = 'Its file exists';
const TITLES = ['Retry on a rate limit', 'Log each retry', 'Give up after five'];

export function projectFiles(count) {
  const features = TITLES.slice(0, count).map((title, at) => ({
    id: `s1-feat-00${at + 1}`,
    title,
    status: 'pending',
    acceptance_criteria: [CRITERION],
  }));
  return {
    'README.md': '# Retries\n',
    ...(count > 0 && {
      'features.json': { project: 'retries', sprints: [{ id: 'sprint-1', name: 'Retries', features }] },
    }),
  };
}

export const GATES = [{ name: 'test', run: 'test -f README.md' }];

const draft = (title, at) => ({
  ...{ key: `f${at}`, title, description: `${title}.`, acceptance_criteria: [CRITERION], technical_notes: null },
  ...{ category: 'core', priority: 'high', estimated_complexity: 'small', dependencies: [], files_affected: [] },
});
const sprint = { name: 'Retries', goal: 'Calls survive a rate limit', features: TITLES.slice(0, 2).map(draft) };

export const REPLIES = {
  Scout: { guide: 'A small project.', setup: null, start: null, gates: [] },
  Jeff: { questions: [], proposal: 'Retry calls that meet a rate limit.' },
  Robin: { plan: 'One file for each feature.', responses: [], setup: null, start: null, gates: [], sprint },
  Neo: { summary: 'The plan is sound.', findings: [] },
  Lucy: {
    outcome: 'done',
    summary: 'Handle HTTP 429 Too Many Requests',
    notes: null,
    untested_because: null,
    overview: null,
    commit_type: null,
    commit_subject: null,
    criteria_changed: null,
  },
  Peter: {
    summary: 'It does what is asked.',
    findings: [],
    criteria: [{ index: 1, met: true, evidence: 'The diff', withdrawn: null, reworded: null }],
    readings: [],
    judgements: [],
  },
  Amy: { summary: 'All of it works.', failures: [], checks: [], not_tried: [], observations: [] },
};

export const personaOf = ({ text }) => /You are (Scout|Jeff|Robin|Neo|Lucy|Peter|Amy)\./.exec(text)?.[1];

/** Lucy takes `steps` requests to write a file named for her feature. Peter tries to write one before he approves. */
export function team({ steps = 1, ...eachStep } = {}) {
  return (request) => {
    const persona = personaOf(request);
    const taken = request.text.split(AT_WORK).length - 1;
    const command = {
      Lucy: taken < steps && 'echo "API Error: 429 rate limit exceeded" | tee -a "$HARNESS_FEATURE.txt"',
      Peter: taken === 0 && 'touch by-peter.txt',
    }[persona];
    return { ...eachStep, ...(command ? { text: AT_WORK, shell: command } : { reply: REPLIES[persona] }) };
  };
}
