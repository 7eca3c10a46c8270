// What became of a feature, in words that need no manual. The JSON and the commit trailers keep `verdict` and `grade`.

import { type Evidence, isOnAmysWord } from './attempt.ts';
import { shareOfLines, totalLines } from './gaps.ts';
import { isForAmyToCorrect } from './kept-checks.ts';

interface PlainWords {
  words: string;
  /** For a column of the board. */
  brief: string;
  isGood: boolean;
}

const good = (words: string, brief: string): PlainWords => ({ words, brief, isGood: true });
const bad = (words: string, brief: string): PlainWords => ({ words, brief, isGood: false });

/** The worst that there is to say of the gates and the review. */
function ofChecks(work: Evidence): PlainWords {
  const { approval, gates, review, checks } = work;
  const criteria = review?.criteria ?? [];
  const count = (number: number) => `${number} ${number === 1 ? 'criterion' : 'criteria'}`;
  const disproved = criteria.filter(({ disproof }) => disproof !== null).length;
  const unchecked = criteria.filter(({ met }) => !met).length;
  if (approval === 'overridden') return bad('landed over objections', 'objections');
  if (disproved > 0) return bad(`${count(disproved)} failed when tried`, 'fails');
  if (gates.every(({ builtIn }) => builtIn)) return bad('no checks ran', 'no checks');
  if (!review) return bad('not reviewed', 'unreviewed');
  if (unchecked > 0) return bad(`${count(unchecked)} not checked`, 'unchecked');
  const unheld = checks.filter(isForAmyToCorrect).length;
  if (unheld > 0) return bad(`${unheld} of Amy's checks did not hold`, 'unchecked');
  const onHerWord = criteria.filter((_, position) => isOnAmysWord(work, position)).length;
  return good(onHerWord > 0 ? `gates passed, ${count(onHerWord)} on Amy's word` : 'checks passed', '');
}

/** What the proof found of the tests; null if it is off. */
export function ofTests({ proof, lucy }: Pick<Evidence, 'proof' | 'lucy'>): PlainWords | null {
  if (!proof) return null;
  const { changed, run } = totalLines(proof.lines ?? []);
  const share = shareOfLines(proof);
  const lines = share === null ? '' : ` (${share} run)`;
  if (proof.grade === 'proven') return good(share === null ? 'the change is tested' : `${share} tested`, 'tested');
  if (proof.grade === 'exempt' && !lucy?.untested_because) return good('no code to test', 'no code');
  if (proof.noAnswer === 'no_test_gate' || (changed > 0 && run === 0)) return bad('no test runs it', 'untested');
  if (proof.noAnswer !== null) return bad(`its tests could not be measured${lines}`, 'unmeasured');
  return bad(`no test shows that it works${lines}`, 'untested');
}

/** Such as "checks passed, 41 of 44 lines tested". `brief` is the worst of it, in a word or two. */
export function plainResult(work: Evidence): PlainWords {
  const parts = [ofChecks(work), ofTests(work)].filter((part) => part !== null);
  const { brief = '', isGood = true } = parts.find((part) => !part.isGood) ?? parts.at(-1) ?? {};
  return { words: parts.map(({ words }) => words).join(', '), brief, isGood };
}
