import type { TurnResult } from '../../model/events.ts';
import { describeRedGates } from '../../model/gates.ts';
import { isSerious, type Reply } from '../../model/replies.ts';
import { describeObjections } from '../../model/review.ts';
import type { FeatureRecord, State, Step, TestFailure } from '../../model/state.ts';
import { block, openCheckpoint, putNextQuestion, recordOf, runOf, sendBack } from './moves.ts';

/** An interview that has not ended by now is going round in circles. */
const MAX_JEFF_ROUNDS = 8;

type ResultOf<P extends TurnResult['persona']> = Extract<TurnResult, { persona: P }>;

export function takeReply(state: State, step: Step, result: TurnResult): void {
  if (result.persona === 'scout') runOf(state).surveyed = true;
  else if (result.persona === 'jeff') takeInterview(state, result.reply);
  else if (result.persona === 'neo') takeCritique(state, result.reply);
  else if (result.persona === 'amy') takeTestReport(state, result.reply);
  else if (result.persona === 'lucy') takeWork(state, recordOf(state, step.feature), result.reply);
  else if (result.persona === 'peter') takeReview(recordOf(state, step.feature), result);
  else if (step.feature === null) takePlan(state, result);
  else recordOf(state, step.feature).split = result.reply;
}

function takeInterview(state: State, { questions, proposal }: Reply<'jeff'>): void {
  const { plan } = runOf(state);
  plan.jeffRounds += 1;
  if (proposal || plan.jeffRounds >= MAX_JEFF_ROUNDS) {
    Object.assign(plan, { proposal, step: 'robin' });
    return;
  }
  plan.questions = questions;
  putNextQuestion(state);
}

function takePlan(state: State, { reply, faults, adoptsGates }: ResultOf<'robin'>): void {
  const { plan, options } = runOf(state);
  plan.round += 1;
  plan.draft = { ...reply, plan: plan.edited ?? reply.plan };
  Object.assign(plan, { faults, adoptsGates });
  if (faults.length > 0) return;
  if (plan.decision === 'approved') plan.step = 'saving';
  else plan.step = options.planMode === 'full' ? 'neo' : 'approval';
}

function takeCritique(state: State, { findings }: Reply<'neo'>): void {
  Object.assign(runOf(state).plan, { findings, step: findings.some(isSerious) ? 'robin' : 'approval' });
}

function takeWork(state: State, record: FeatureRecord, reply: Reply<'lucy'>): void {
  record.round += 1;
  record.lucy = reply;
  const said = [reply.summary, reply.notes].filter(Boolean).join('\n\n');
  if (reply.outcome === 'done') record.stage = 'gates';
  else if (reply.outcome === 'blocked') block(state, record, said || 'Lucy gave up, and gave no reason');
  else
    openCheckpoint(state, {
      cause: 'question',
      feature: record.key,
      title: `Lucy asks about ${record.id}`,
      detail: said,
    });
}

function takeReview(record: FeatureRecord, { reply, criteria: texts, fingerprint }: ResultOf<'peter'>): void {
  const criteria = texts.map((text, position) => {
    const verdicts = reply.criteria.filter(({ index }) => index === position + 1);
    const { met, evidence } = verdicts.find((verdict) => verdict.met === false) ??
      verdicts[0] ?? { met: false, evidence: 'Peter gave no verdict on it' };
    return { text, met, evidence, by: 'peter' as const };
  });
  record.fingerprint = fingerprint;
  record.review = {
    summary: reply.summary,
    criteria,
    commit: record.work?.commit ?? '',
    base: record.work?.base ?? '',
  };

  const raised = new Map(reply.findings.map((finding) => [finding.title, finding]));
  for (const finding of record.findings.filter(({ closed }) => !closed)) {
    const repeated = raised.get(finding.title);
    if (repeated) Object.assign(finding, repeated);
    else finding.closed = { by: 'peter', round: record.round };
    raised.delete(finding.title);
  }
  const isNew = ({ title }: { title: string }) => raised.has(title);
  record.findings.push(
    ...reply.findings.filter(isNew).map((finding) => ({ ...finding, round: record.round, closed: null })),
  );

  if (reply.findings.some(isSerious) || criteria.some(({ met }) => met === false)) {
    sendBack(record, { from: 'review', text: describeObjections(record) });
  } else {
    record.stage = 'landing';
  }
}

function takeTestReport(state: State, { summary, failures, confirmed }: Reply<'amy'>): void {
  const { test } = runOf(state);
  const landed = Object.values(state.features).filter(({ stage }) => stage === 'landed');
  for (const { feature, index, evidence } of confirmed) {
    const criterion = landed.findLast(({ id, key }) => [id, key].includes(feature))?.review?.criteria[index - 1];
    if (criterion?.met === null) Object.assign(criterion, { met: true, evidence, by: 'amy' });
  }

  const redGates = test.gates
    .filter(({ passed }) => !passed)
    .map((gate): TestFailure => ({ kind: 'code', title: `Gate ${gate.name} fails`, detail: describeRedGates([gate]) }));
  test.iterations.push({ gates: test.gates, summary, failures: [...redGates, ...failures] });
  test.step = 'verdict';

  const obstacles = failures.filter(({ kind }) => kind === 'environment');
  if (obstacles.length === 0) return;
  const detail = obstacles.map(({ title, detail }) => [title, detail].filter(Boolean).join(': ')).join('\n');
  openCheckpoint(state, { cause: 'environment', title: 'Amy needs something fixed in the environment', detail });
}
