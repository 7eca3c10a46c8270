import { expect, test } from 'vitest';
import { z } from 'zod';
import { jsonSchemaOf, strict } from '../../source/agents/json-schema.ts';
import { planSchema } from '../../source/change/edit-plan.ts';
import { lucyWithReplies, replySchemas } from '../../source/model/replies.ts';
import { strictModeFault } from '../support/model-server/strict-mode.mjs';

const SCHEMAS = { ...replySchemas, lucy: lucyWithReplies, planner: planSchema };
const FINDING = { severity: 'major', title: 'It drops the header' };
const FAILURE = { kind: 'code', title: 'It hangs' };
const SHORTEST = {
  scout: {},
  jeff: { proposal: 'So.' },
  robin: { sprint: { name: 'One', features: [{ key: 'a', title: 'Export' }] } },
  neo: { findings: [FINDING] },
  lucy: { outcome: 'done' },
  peter: { findings: [FINDING], criteria: [{ index: 1, met: true }], judgements: [{ index: 1, justified: false }] },
  amy: { failures: [FAILURE], checks: [{ title: 'It adds', run: 'sum 1 2' }] },
  planner: { operations: [{ kind: 'delete', path: 'a.js' }] },
};

test.each(Object.keys(SCHEMAS))('%s: the schema asks only for what is needed, unless it is made strict', (name) => {
  const schema = jsonSchemaOf(SCHEMAS[name]);
  const reply = { ...SHORTEST[name], unknown: 1 };
  expect(SCHEMAS[name].safeParse(reply).error).toBeUndefined();
  expect(z.fromJSONSchema(schema).safeParse(reply).error).toBeUndefined();
  expect(strictModeFault(strict(schema))).toBeUndefined();
});

test('the schema still asks for what a reply cannot be read without', () => {
  expect(jsonSchemaOf(replySchemas.lucy).required).toEqual(['outcome']);
  expect(jsonSchemaOf(replySchemas.peter)).toMatchObject({
    properties: { criteria: { items: { required: ['index', 'met'] } } },
  });
});

test.each([
  ['lucy', { untested_because: true }, 'untested_because'],
  ['lucy', { overview: { text: 'All of it' } }, 'overview'],
  ['lucy', { commit_type: 'feature' }, 'commit_type'],
  ['lucy', { replies: [{ comment: '1', text: 'Done' }] }, 'replies.0.comment'],
  ['jeff', { assumptions: 'In euros' }, 'assumptions'],
  ['robin', { responses: [{ finding: 1 }] }, 'responses.0'],
  ['neo', { findings: [{ ...FINDING, line: '21' }] }, 'findings.0.line'],
  ['peter', { judgements: [{ index: 1, justified: 'no' }] }, 'judgements.0.justified'],
  ['amy', { observations: ['It is slow', 3] }, 'observations.1'],
  ['amy', { failures: [{ ...FAILURE, feature: 'a', index: 'two' }] }, 'failures.0.index'],
])('%s: %j is refused, and the key is named', (name, keys, path) => {
  const { error } = SCHEMAS[name].safeParse({ ...SHORTEST[name], ...keys });
  expect(error?.issues.map((issue) => issue.path.join('.'))).toEqual([path]);
});

test('null and blank text stand for nothing', () => {
  const given = { outcome: 'done', untested_because: ' ', overview: null, commit_type: '', replies: null };
  expect(lucyWithReplies.parse(given)).toMatchObject({ untested_because: null, overview: null, commit_type: null });
  expect(replySchemas.amy.parse({ observations: ['', ' It is slow '] }).observations).toEqual(['It is slow']);
});
