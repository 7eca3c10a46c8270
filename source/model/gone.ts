// Whether a landed feature is gone from the target. Only evidence counts, since people rename, squash and edit.

/** What git shows of a landed feature at the target's tip. */
export interface Traces {
  /** Its commit is there, or one that was made from it. */
  hasCommit: boolean;
  /** A commit that calls itself a revert names that one or took its code out, and none has brought it back since. */
  isReverted: boolean;
  /**
   * `there`: its patch is found. `absent`: its lines are as they were before it. `backed_out`: they are so because of
   * a commit that did nothing else. `changed`: anything else, such as an edit, a rename or a later feature's work.
   */
  code: 'there' | 'changed' | 'absent' | 'backed_out';
  /** The commit that landed changed the board too. */
  carriedTick: boolean;
  /** Its files have uncommitted changes in the checkout, as they do half way through a squash. */
  isUncommitted: boolean;
}

export interface LandedFacts extends Traces {
  /** On the target's own board. `taken_off`: someone has committed it unticked. `none`: no commit says either. */
  tick: 'committed' | 'taken_off' | 'none';
  /** On the board that the run reads. */
  isTicked: boolean;
  /** The forge has said that its pull request was merged. */
  isMerged: boolean;
}

export const SIGNS = ['reverted', 'unticked', 'left'] as const;
export type Sign = (typeof SIGNS)[number];

/** `believed`: nothing shows either way, so the tick stands. `uncommitted`: only the user's next commit can tell. */
export type LandedStanding = Sign | 'done' | 'believed' | 'uncommitted';

const lacksCode = ({ code }: LandedFacts) => code === 'absent' || code === 'backed_out';
const isTickVouched = ({ tick, isMerged }: LandedFacts) => tick === 'committed' || isMerged;

/** The first case that holds decides. */
const CASES: [LandedStanding, (facts: LandedFacts) => boolean][] = [
  ['reverted', ({ isReverted, code }) => isReverted && code !== 'there'],
  ['unticked', ({ tick, isTicked, hasCommit }) => tick === 'taken_off' && !isTicked && hasCommit],
  ['left', ({ tick, isTicked }) => tick === 'taken_off' && !isTicked],
  ['done', ({ code }) => code === 'there'],
  ['done', ({ code, hasCommit, isMerged }) => code === 'changed' && (hasCommit || isMerged)],
  ['believed', isTickVouched],
  ['reverted', ({ code }) => code === 'backed_out'],
  ['believed', ({ hasCommit, isTicked }) => hasCommit && isTicked],
  ['uncommitted', ({ isUncommitted, isTicked }) => isUncommitted && isTicked],
  // A tick that was never committed cannot leave the branch, so the files have to show that the work has.
  ['believed', (facts) => facts.tick === 'none' && facts.isTicked && !lacksCode(facts)],
];

export function standingOf(facts: LandedFacts): LandedStanding {
  return CASES.find(([, holds]) => holds(facts))?.[0] ?? 'left';
}

export function isGone(standing: LandedStanding): standing is Sign {
  return SIGNS.some((sign) => sign === standing);
}

/**
 * Whether a landing that a crash cut short reached the target. In doubt it did not, since landing again costs no turn.
 * A commit without the code is no sign, because it may be the copy of an earlier landing that was undone.
 */
export function hasArrived({ hasCommit, code, tick }: LandedFacts): boolean {
  return code === 'there' || (code === 'changed' && (hasCommit || tick === 'committed'));
}

export function describeSign(sign: Sign, target: string): string {
  return {
    reverted: `it was reverted on ${target}`,
    unticked: `it was committed unticked on ${target}`,
    left: `${target} has neither its code nor its tick`,
  }[sign];
}

export const BELIEVED =
  'Its change cannot be found on the branch, but nothing shows that it was taken out, so it stays done. ' +
  'To build it again, take its tick off and commit that.';
