import type { Feature } from '../../model/board.ts';
import { statusOf } from '../../model/features.ts';
import { describeRedGates, describeResult } from '../../model/gates.ts';
import { clip } from '../../text/printable.ts';
import { bullets, type Facts, joinParts, section } from './sections.ts';

const PLAN_LIMIT = 20_000;
const FEATURES_LIMIT = 40_000;

/** The sprints that this run worked on, else the one in which a feature last landed, else the last with any done. */
export function featuresUnderTest({ state, run, board }: Pick<Facts, 'state' | 'run' | 'board'>): Feature[] {
  const landedAt = ({ key }: Feature) => state.features[key]?.endedAt ?? 0;
  const completed = board.features.filter((feature) => statusOf(feature, state) === 'completed');
  const worked = board.features.filter(({ key }) => run.features.includes(key));
  const telling = worked.length > 0 ? worked : completed.sort((a, b) => landedAt(a) - landedAt(b)).slice(-1);
  const sprints = new Set(telling.map(({ sprint }) => sprint));
  return board.features.filter(({ sprint }) => sprints.has(sprint));
}

export function amyBrief(facts: Facts): string {
  const { state, run } = facts;
  const features = featuresUnderTest(facts);
  const landed = features.filter((feature) => statusOf(feature, state) === 'completed');
  const missing = features.filter((feature) => !landed.includes(feature));
  const leftToHer = landed.flatMap(({ key, id }) =>
    (state.features[key]?.review?.criteria ?? []).flatMap(({ text, met }, position) =>
      met === null ? [`feature ${id}, index ${position + 1}: ${text}`] : [],
    ),
  );
  const described = landed.map(({ id, title, criteria }) => `### ${id}: ${title}\n${bullets(criteria)}`);
  const earlier = run.test.iterations.at(-1)?.failures ?? [];
  return joinParts(
    '# Test the sprint',
    features.some(({ sprint }) => sprint === state.plan?.sprint) &&
      section('The plan', clip(state.plan?.text ?? '', PLAN_LIMIT)),
    section('Features that landed', clip(described.join('\n\n'), FEATURES_LIMIT)),
    section(
      'Not built, so not to be tested',
      clip(bullets(missing.map(({ id, title }) => `${id}: ${title}`)), FEATURES_LIMIT),
    ),
    section('Criteria that Peter left to you', bullets(leftToHer)),
    section(
      'Gates',
      bullets(run.test.gates.map(describeResult)) || 'The project has none.',
      describeRedGates(run.test.gates),
    ),
    section(
      'Failures in the last iteration',
      bullets(earlier.map(({ kind, title, detail }) => `[${kind}] ${title}: ${clip(detail ?? '', 1500)}`)),
    ),
  );
}
