// Criteria beside Amy's checks of them, with what each check gave.

import type { Criterion } from '../../model/attempt.ts';
import { describeCheck, hasHeld, isForAmyToCorrect, type KeptCheck } from '../../model/kept-checks.ts';
import { MEGABYTE } from '../../text/quantities.ts';
import { describePicturesLeftOut } from '../checks-text.ts';
import { describeVerdict } from '../receipt-text.ts';
import type { ShownFeature } from './diff.ts';
import { type Content, html, omission, prose, sign, type Tone } from './markup.ts';

const ROOM_FOR_PICTURES = 20 * MEGABYTE;
/** Output of up to this many lines is shown unfolded. */
const SHORT_OUTPUT = 8;

/** Makes the markup for the picture at this path. */
export type Pictures = (path: string, title: string) => Content;

/** For one page. `read` gives null for anything but a raster image that we kept. */
export function embedPictures(read: (path: string) => { type: string; bytes: Buffer } | null): Pictures {
  let room = ROOM_FOR_PICTURES;
  return (path, title) => {
    const picture = read(path);
    if (!picture) return omission(`The picture \`${path}\` has been pruned, or can no longer be read.`);
    const { type, bytes } = picture;
    if (bytes.length > room) return omission(`The page has no room for the picture \`${path}\`.`);
    room -= bytes.length;
    return html`<figure tabindex="0"><img alt="Picture from the check: ${title}" src="data:${type};base64,${bytes.toString('base64')}"></figure>`;
  };
}

export function criteriaHtml({ work, asked }: ShownFeature, pictures: Pictures): Content {
  const { checks, review } = work;
  const criteria = review?.criteria ?? asked.map(unjudged);
  const rows = criteria.map((criterion, position) => {
    const own = checks.filter(({ index }) => index === position + 1);
    const { text, evidence, disproof, by } = criterion;
    // The evidence of a criterion that checks have met only repeats them.
    const grounds = disproof ?? (by === 'amy' && own.length > 0 ? null : evidence);
    return html`<li class="criterion"><div class="signed">${sign(toneOf(criterion))}<div><p>${prose(text)}</p>
      <p class="muted"><span class="verdict">${describeVerdict(work, criterion, position)}.</span> ${grounds && prose(grounds)}</p></div></div>
      ${own.length > 0 && html`<div>${checksHtml(own, pictures)}</div>`}</li>`;
  });
  const others = checks.filter(({ index }) => index === null || !criteria[index - 1]);
  return [
    rows.length > 0 && html`<h3>Criteria</h3><ol>${rows}</ol>`,
    checks.length === 0 && html`<p class="muted">No check has tried this feature in the running product.</p>`,
    others.length > 0 && html`<h3>Also tried</h3>${checksHtml(others, pictures)}`,
  ];
}

function unjudged(text: string): Criterion {
  return { text, met: null, evidence: null, by: 'peter', doubt: null, disproof: null };
}

function toneOf({ met, disproof }: Criterion): Tone {
  if (disproof !== null || met === false) return 'bad';
  return met ? 'good' : 'open';
}

export function checksHtml(checks: KeptCheck[], pictures: Pictures): Content {
  return checks.map((check) => {
    const { title, page, output, consoleErrors, picturesLeftOut } = check;
    const isUnfolded = check.pictures.length === 0 && (!hasHeld(check) || output.split('\n').length <= SHORT_OUTPUT);
    const failure = isForAmyToCorrect(check) ? 'Did not hold' : 'Not tried';
    const outcome = hasHeld(check) ? html`<b class="good">✓ Held.</b>` : html`<b class="bad">✗ ${failure}.</b>`;
    return html`<div class="check"><p>${outcome} ${prose(describeCheck(check))}</p>
      ${output && html`<details${isUnfolded && html` open`}><summary>${page ? "The page's text" : 'Output'}</summary><pre tabindex="0">${output}</pre></details>`}
      ${consoleErrors.map((error) => html`<p class="note">In its console: <code>${error}</code></p>`)}
      ${check.pictures.map((path) => pictures(path, title))}
      ${picturesLeftOut > 0 && omission(describePicturesLeftOut(picturesLeftOut))}
    </div>`;
  });
}
