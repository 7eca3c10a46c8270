import type { Feature } from '../../model/board.ts';
import { describeFinding, openFindings } from '../../model/review.ts';
import type { FeatureRecord } from '../../model/state.ts';
import { clip } from '../../text/printable.ts';
import { bullets, featureSections, fenced, joinParts, section } from './sections.ts';

const DIFF_LIMIT = 80_000;
const FILES_LISTED = 200;

/** `sinceReview`: the diff holds only what changed since his last review. */
export function peterBrief(feature: Feature, record: FeatureRecord, diff: string, sinceReview: boolean): string {
  const gates = record.gates.map(
    ({ name, run, flaky }) => `${name} (\`${run}\`) passed${flaky ? ' on a second try' : ''}`,
  );
  const files = record.files.slice(0, FILES_LISTED).map(({ path, added, removed }) => `${path} +${added} -${removed}`);
  const verdicts = (record.review?.criteria ?? []).map(
    ({ met, evidence }, index) => `${index + 1}. met: ${met}. ${evidence ?? ''}`,
  );
  return joinParts(
    featureSections(feature),
    section('What the user told Lucy', bullets(record.notes)),
    section('Lucy says', record.lucy?.summary, record.lucy?.notes),
    section('Gates', bullets(gates) || 'The project has no gates, so nothing has run this code.'),
    section('Checks that may have been weakened: judge each', bullets(record.weakened)),
    section('Your last verdicts', verdicts.join('\n')),
    section('Your open findings', openFindings(record).map(describeFinding).join('\n')),
    section('Files that the feature changes', bullets(files) || 'None.'),
    section(
      sinceReview ? 'The diff since your last review' : 'The diff',
      fenced(clip(diff, DIFF_LIMIT), 'diff') || 'Empty.',
    ),
  );
}
