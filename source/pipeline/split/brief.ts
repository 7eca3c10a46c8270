import type { Assignment } from '../../model/board.ts';
import { asAmended } from '../../model/meaning.ts';
import { type Reply, replySchemas } from '../../model/replies.ts';
import { attemptOf } from '../../model/state.ts';
import { draftFaults } from '../../tasks/draft-faults.ts';
import { bullets, joinParts, section } from '../../text/markdown.ts';
import { featureSections } from '../briefs/sections.ts';
import type { Needs } from '../job-context.ts';
import type { Brief } from '../turns/job.ts';

export function splitBrief({ journal, tasks }: Needs<'journal' | 'tasks'>, feature: Assignment): Brief<Reply<'robin'>> {
  const attempt = attemptOf(journal.state, feature.key);
  const { feedback, notes } = attempt;
  const soundSplit = replySchemas.robin.superRefine(({ sprint }, context) => {
    for (const fault of draftFaults(sprint, tasks.knownIds())) context.addIssue(fault);
  });
  return {
    text: joinParts(
      'This feature did not get done in its rounds. Split it into smaller ones that together meet its criteria. ' +
        'The folder holds the failed attempt; the parts will start without it. Leave `plan` null.',
      featureSections(asAmended(feature, attempt)),
      section('What held it back', feedback?.text),
      section('From the user', bullets(notes)),
    ),
    schema: soundSplit,
    accept: (reply) => ({ persona: 'robin', reply, faults: [], adoptsGates: false }),
  };
}
