// A feature keeps the key under which the journal first knew it, though its entry on the board may get another. So its
// messages, comments, branch, transcripts and receipt stay with it through a new number, or an edit through harness.

import type { Board, Feature, Identity } from './board.ts';
import { groupBy } from './group-by.ts';
import { ISSUES_SPRINT } from './pulls.ts';
import type { WorkSummary } from './receipt.ts';
import type { State } from './state.ts';
import { unfinishedRun } from './state.ts';

/** What the journal keeps of a feature on the board. */
export function identityOf({ key, id, title, sprint, fingerprint }: Identity): Identity {
  return { key, id, title, sprint, fingerprint };
}

type Worded = Pick<Feature, 'fingerprint'>;

/** A fingerprint is `own+cited#unnumbered`, and only its first hash is always there. */
function hashesOf({ fingerprint }: Worded) {
  const [numbered = '', unnumbered] = fingerprint.split('#');
  const [own = '', cited] = numbered.split('+');
  return { own, cited, unnumbered };
}

/** The hash of its own words on the board, without those of the requirements that it cites. */
export function ownWording(feature: Worded): string {
  return hashesOf(feature).own;
}

/** Text that stays the same for as long as Peter would be judging the same criteria. */
export function judgedWording(feature: Worded): string {
  const { own, cited = '', unnumbered = own } = hashesOf(feature);
  return unnumbered + cited;
}

function hasSameWords(one: Worded, other: Worded): boolean {
  const [a, b] = [hashesOf(one), hashesOf(other)];
  return a.own === b.own || (a.unnumbered !== undefined && a.unnumbered === b.unnumbered);
}

/** The first release left cited requirements out of a fingerprint, so their absence is no change. */
export function isReworded(before: Worded, now: Worded): boolean {
  const { cited } = hashesOf(before);
  return !hasSameWords(before, now) || (cited !== undefined && cited !== hashesOf(now).cited);
}

/** An id that comes back under another title is another feature. */
export function isSameFeature(one: Identity, other: Identity): boolean {
  // A stored title may have been redacted, or may still hold its number.
  return one.title === other.title || hasSameWords(one, other);
}

/** A feature and an entry can be paired if they have the same `name`, and then fit each other. */
interface Rule<Known> {
  name(feature: Identity): string;
  fits(known: Known, entry: Feature): boolean;
}

const SAME_PLACE: Rule<Identity>[] = [
  { name: ({ key }) => key, fits: isSameFeature },
  { name: ({ sprint, id, title }) => [sprint, id, title].join('\n'), fits: () => true },
];

/** Pairs entries with the known features that they are, each at most once. The earlier rules go first. */
export function pairUp<Known extends Identity>(
  entries: Feature[],
  known: Known[],
  rules: Rule<Known>[] = SAME_PLACE,
): Map<Feature, Known> {
  const pairs = new Map<Feature, Known>();
  const unpaired = new Set(known);
  for (const { name, fits } of rules) {
    if (unpaired.size === 0 || pairs.size === entries.length) break;
    const byName = groupBy([...unpaired], name);
    for (const entry of entries.filter((candidate) => !pairs.has(candidate))) {
      const match = byName.get(name(entry))?.find((candidate) => unpaired.has(candidate) && fits(candidate, entry));
      if (!match) continue;
      pairs.set(entry, match);
      unpaired.delete(match);
    }
  }
  return pairs;
}

/** The rules for a list that may have been renumbered. Each of `tests` in turn tells apart entries with the same words. */
export function anywhereInSprint<Known extends Identity>(tests: Rule<Known>['fits'][] = [() => true]): Rule<Known>[] {
  // Version 1 hashed a numbered task only with its number, so there the title has to do.
  const isUnknowable = (known: Known, entry: Feature) => !hashesOf(known).unnumbered && !!hashesOf(entry).unnumbered;
  const renumbered = (mayBe: Rule<Known>['fits']): Rule<Known> => ({
    name: ({ sprint, title }) => `${sprint}\n${title}`,
    // A forge never renumbers an issue, so another one with the same words is new work.
    fits: (known, entry) =>
      known.sprint !== ISSUES_SPRINT &&
      (hasSameWords(known, entry) || isUnknowable(known, entry)) &&
      mayBe(known, entry),
  });
  return [...SAME_PLACE, ...tests.map(renumbered)];
}

/** The entries that these features have on a board that was read without the journal's keys. */
export function entriesFor(features: Identity[], board: Board): Feature[] {
  return [...pairUp(board.features, features, anywhereInSprint()).keys()];
}

const featuresInPulls = (pulls: State['pulls']) =>
  pulls.flatMap(({ features, isSettled }) => (isSettled ? [] : features));

/** Every place where the live state holds a feature's identity. */
export function identitiesIn({ attempts, steering, messages, pulls }: State): Identity[] {
  return [
    ...featuresInPulls(pulls),
    ...[...messages, ...steering.comments].flatMap(({ about }) => about ?? []),
    ...Object.values(steering.dropped),
    ...Object.values(attempts),
  ];
}

/** The board with the journal's keys. A reader that shows no receipts may leave out the features that have `landed`. */
export function withLastingKeys(board: Board, state: State, landed: WorkSummary[]): Board {
  const known = [...new Map([...identitiesIn(state), ...landed].map((one) => [one.key, one])).values()];
  const landedKeys = new Set(landed.map(({ key }) => key));
  // The board may be behind with a feature that has just landed, or that is in a pull request.
  const mayLag = (key: string) =>
    state.attempts[key]?.stage === 'landed' ||
    state.pulls.some(({ features }) => features.some((one) => one.key === key));
  // An open task does not inherit the receipt of a finished one that had the same words, nor the other way round.
  const mayBe = ({ key }: Identity, { status }: Feature) =>
    landedKeys.has(key) === (status === 'completed') || mayLag(key);
  // An editor that saves an old copy takes this run's ticks off. `settleReceipt` then decides whether to put one back.
  const ofThisRun = new Set(landed.flatMap(({ key, run }) => (run === unfinishedRun(state)?.id ? key : [])));
  const pairs = pairUp(board.features, known, anywhereInSprint([mayBe, ({ key }) => ofThisRun.has(key)]));
  // A feature that only its pull request lists keeps its key too. An issue is the same one under any title.
  const proposed = featuresInPulls(state.pulls);
  const holders = [...pairs.values(), ...proposed.filter(({ sprint }) => sprint !== ISSUES_SPRINT)];
  const taken = new Set(holders.map(({ key }) => key));
  const lastingKey = (entry: Feature) =>
    pairs.get(entry)?.key ?? (taken.has(entry.key) ? `${entry.key}~${ownWording(entry)}` : entry.key);
  const isRenumbered = (entry: Feature) => entry.id !== (pairs.get(entry) ?? entry).id;
  if (board.features.every((entry) => lastingKey(entry) === entry.key && !isRenumbered(entry))) return board;

  const keys = new Map(board.features.map((entry) => [entry.key, lastingKey(entry)]));
  const features = board.features.map((entry) => ({
    ...entry,
    key: lastingKey(entry),
    dependencies: entry.dependencies.map((key) => keys.get(key) ?? key),
    keyInFile: entry.key,
    isRenumbered: isRenumbered(entry),
  }));
  return { ...board, features };
}

/** What `tasks/` knows the feature by. */
export function keyInFile(feature: Feature): string {
  return feature.keyInFile ?? feature.key;
}
