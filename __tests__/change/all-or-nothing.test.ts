import { chmodSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { planSchema } from '../../source/change/edit-plan.ts';
import { manifestSchema } from '../../source/change/manifest.ts';
import { prepareEdits } from '../../source/change/prepare.ts';
import { finishRollback } from '../../source/change/roll-back.ts';
import { transact, writeEdits } from '../../source/change/transaction.ts';
import { scratch } from '../support/scratch.ts';
import { planOf, remove, replace, treeOf, write } from './support.ts';

const SEED = Number(process.env.HARNESS_SEED ?? 7);
const RUNS = Number(process.env.HARNESS_RUNS ?? 200);
const RULES = { manifest: manifestSchema.parse({}), policy: { allowed_roots: ['.'], protected: [] }, ruleFiles: [] };
const FAULTS = ['none', 'stale plan', 'saved meanwhile', 'write fails', 'red', 'verifier throws', 'dies'];

const text = (...more) =>
  fc.array(fc.constantFrom('a', '$&', '$1', 'é', '😀', '\r\n', '\t', ...more), { maxLength: 6 }).map((a) => a.join(''));
const file = fc.record({
  kind: fc.constantFrom('write', 'replace', 'delete'),
  folders: fc.array(fc.constantFrom('src', 'new folder', 'é'), { maxLength: 3 }),
  head: text('\uFEFF', '\n'),
  tail: text('\n'),
  newText: text(),
  mode: fc.constantFrom(0o644, 0o755, 0o600, 0o444, 0o666),
});

function operationOf({ kind, path, old, newText }) {
  if (kind === 'write') return write(path, newText);
  return kind === 'delete' ? remove(path, old) : replace(path, old, 'OLD', newText);
}

/** The whole plan, done by hand on a copy. */
function applyByHand(place, files) {
  for (const { kind, path, head, tail, newText, mode } of files) {
    rmSync(place.path(`copy/${path}`), { force: true });
    if (kind === 'delete') continue;
    place.write({ [`copy/${path}`]: kind === 'write' ? newText : head + newText + tail });
    if (kind === 'replace') chmodSync(place.path(`copy/${path}`), mode);
  }
}

test(`any plan, failing at any point, leaves all of it or none (seed ${SEED})`, { timeout: 0 }, async () => {
  const place = scratch();
  const project = { root: place.path('real'), data: place.path('real/.agent-harness'), home: place.path('state') };
  const seen = new Set();

  async function attempt(drafts, fault, point) {
    for (const folder of ['real', 'copy']) rmSync(place.path(folder), { recursive: true, force: true });
    const files = drafts.map((draft, index) => ({
      ...draft,
      path: join(...draft.folders, `file-${index}`),
      old: `${draft.head}OLD${draft.tail}`,
    }));
    for (const folder of ['real', 'copy']) {
      mkdirSync(place.path(folder));
      for (const { path, old, mode } of files.filter(({ kind }) => kind !== 'write')) {
        place.write({ [`${folder}/${path}`]: old });
        chmodSync(place.path(`${folder}/${path}`), mode);
      }
    }
    const victim = files[point % files.length];
    const saveOverVictim = () => {
      rmSync(place.path(`real/${victim.path}`), { force: true });
      place.write({ [`real/${victim.path}`]: 'mine' });
    };
    const plan = planSchema.parse(planOf(...files.map(operationOf)));
    const prepare = () => prepareEdits(plan, { root: project.root, rules: RULES, dirty: [], allowDelete: true });
    const edits = prepare();

    if (fault === 'stale plan' || fault === 'saved meanwhile') saveOverVictim();
    // A folder where the new bytes are staged makes the write itself fail.
    if (fault === 'write fails')
      mkdirSync(place.path(`real/${dirname(victim.path)}/.harness-run.tmp`), { recursive: true });
    const none = treeOf(project.root);
    applyByHand(place, files);

    let status = 'rolled-back';
    if (fault === 'stale plan') expect(prepare).toThrow(victim.path);
    else if (fault === 'dies') {
      writeEdits(project, 'run', edits.slice(0, point % (edits.length + 1)));
      await finishRollback(project);
    } else {
      const verify = async () => (fault === 'verifier throws' ? Promise.reject(new Error('Stopped')) : fault !== 'red');
      ({ status } = await transact(project, { runId: 'run', edits, verify, keepFailed: false }));
    }

    const isApplied = fault === 'none' || (fault === 'write fails' && status === 'applied');
    expect(status).toBe(isApplied ? 'applied' : 'rolled-back');
    expect(await finishRollback(project)).toEqual([]);
    expect(treeOf(project.root)).toEqual(isApplied ? { ...stagedIn(none), ...treeOf(place.path('copy')) } : none);
    seen.add(`${fault}: ${status}`);
  }

  const plans = fc.array(file, { minLength: 1, maxLength: 6 });
  await fc.assert(fc.asyncProperty(plans, fc.constantFrom(...FAULTS), fc.nat(), attempt), {
    seed: SEED,
    numRuns: RUNS,
  });
  for (const fault of FAULTS) expect(seen).toContain(`${fault}: ${fault === 'none' ? 'applied' : 'rolled-back'}`);
});

/** A delete stages nothing, so the planted folder does not stop it. */
function stagedIn(tree) {
  return Object.fromEntries(Object.entries(tree).filter(([path]) => path.endsWith('.tmp')));
}
