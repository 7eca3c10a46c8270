import { limitsOf } from '../../model/options.ts';
import { isSerious } from '../../model/replies.ts';
import { describeFinding } from '../../model/review.ts';
import { plural } from '../../text/quantities.ts';
import { type Action, ask, journal, RUN_LANE } from '../actions.ts';
import { isHeld } from '../standing.ts';
import { type Situation, takeTurn } from './turn.ts';

export function nextInPlan(situation: Situation): Action[] {
  const { state, run, config } = situation;
  const { step, round, freeRounds, jeffRounds } = run.plan;
  const subject = { feature: null, lane: RUN_LANE };
  if (isHeld(state)) return [];
  if (step === 'saving') return [];
  if (step === 'jeff') return takeTurn(situation, { persona: 'jeff', round: jeffRounds + 1, ...subject });
  if (step === 'neo') return takeTurn(situation, { persona: 'neo', round, ...subject });
  if (step === 'robin' && round - freeRounds < limitsOf(run.options, config).planRounds) {
    return takeTurn(situation, { persona: 'robin', round: round + 1, ...subject });
  }
  return [askAboutPlan(situation)];
}

function askAboutPlan({ run, config }: Situation): Action {
  const { draft, faults, findings } = run.plan;
  const open = findings.filter(isSerious);
  if (config.checkpoints === 'none' && faults.length === 0) return journal({ type: 'plan_accepted' });
  const size = plural(draft?.sprint.features.length ?? 0, 'feature');
  const detail = [
    faults.length > 0 && `The sprint cannot go on the board:\n${faults.map((fault) => `- ${fault}`).join('\n')}`,
    open.length > 0 && `The rounds ran out with these findings open:\n${open.map(describeFinding).join('\n')}`,
  ];
  return ask({
    cause: 'plan',
    title: `Approve the plan for ${draft?.sprint.name} (${size})?`,
    detail: detail.filter(Boolean).join('\n'),
    without: faults.length > 0 ? ['approve', 'skip'] : [],
  });
}
