// A feature's new tests and its diff. A sign in the gutter says what the proof found of each line.

import type { Evidence } from '../../model/attempt.ts';
import { type Gap, gapsOf, type LineMark, MARK_MEANINGS, MARK_SIGNS, marksOf } from '../../model/gaps.ts';
import type { PatchLine } from '../../text/diff.ts';
import { firstOf, plural } from '../../text/quantities.ts';
import { colourLines } from '../../text/syntax.ts';
import { bulletList, type Content, html, omission, prose } from './markup.ts';
import type { ShownChange, ShownFile } from './read-changes.ts';

const GAPS_OF_A_KIND = 50;
const LONGEST_EXCERPT = 4;
const MOST_NAMES = 50;
const MOST_TEST_FILES = 40;
const CHANGES: Partial<Record<string, string>> = { '+': 'added', '-': 'removed' };

export interface ShownFeature {
  work: Evidence;
  /** Its criteria on the board, for work that has no review. */
  asked: string[];
  /** Null if git no longer has its commits. */
  change: ShownChange | null;
  /** The id of its section. */
  anchor: string;
}

/** The id of the line, or of the closest thing to it that the page shows. */
export function anchorOf({ change, anchor }: ShownFeature, path: string | null, line: number | null): string {
  const position = change?.files.findIndex((file) => file.path === path) ?? -1;
  const file = change?.files[position];
  if (!file) return anchor;
  return `${anchor}-${position}${showsLine(file, line) ? `-${line}` : ''}`;
}

function showsLine({ hunks }: ShownFile, number: number | null): boolean {
  return hunks.some((hunk) => hunk.some((line) => line.number === number && line.sign !== '-'));
}

/** The lines of a gap that starts at this place, for a list that is far from the diff. */
export function excerptHtml(
  { work: { proof }, change }: ShownFeature,
  path: string | null,
  line: number | null,
): Content {
  const gap = proof && gapsOf(proof).find((one) => one.path === path && one.line === line);
  const file = change?.files.find((one) => one.path === path);
  if (!gap || !file || gap.kind === 'not_measured') return null;
  const lines = file.hunks
    .flat()
    .filter(({ sign, number }) => sign !== '-' && number >= gap.line && number <= gap.last);
  const annotations = { id: null, gaps: [], marks: marksOf(proof).get(file.path) };
  return (
    lines.length > 0 &&
    html`<div class="excerpt">${hunkHtml(lines.slice(0, LONGEST_EXCERPT), file.path, annotations)}</div>`
  );
}

export function testsHtml({ tests, files }: ShownChange): Content {
  if (files.length === 0) return null;
  const listed = tests.slice(0, MOST_TEST_FILES).map(
    ({ path, names }) => html`<div><code class="path">${path}</code>
      ${names ? bulletList(firstOf(names, MOST_NAMES)) : html`<p class="muted">The names in this file were not read.</p>`}</div>`,
  );
  return html`<h3>New or changed tests</h3>
    ${tests.length > 0 ? html`<div class="tests">${listed}</div>` : html`<p class="muted">None were found.</p>`}
    ${tests.length > listed.length && omission(`The page has no room for ${plural(tests.length - listed.length, 'more test file')}.`)}`;
}

export function diffHtml({ work: { proof, work }, change, anchor }: ShownFeature): Content {
  if (!change) return omission('Git no longer has this work, so its diff and its tests cannot be shown.');
  const { files, filesLeftOut } = change;
  if (files.length === 0) return html`<p class="muted">No file changed.</p>`;
  const marks = proof ? marksOf(proof) : new Map<string, Map<number, LineMark>>();
  const gaps = proof ? gapsOf(proof, GAPS_OF_A_KIND) : [];
  const legend = (['run', 'not_run', 'unnoticed_break'] as const).map(
    (mark) => html`<span><b class="mark ${mark}">${MARK_SIGNS[mark]}</b> ${MARK_MEANINGS[mark]}</span> `,
  );
  const drawn = files.map((file, position) => {
    const own = gaps.filter(({ path }) => path === file.path);
    return fileHtml(file, { id: `${anchor}-${position}`, gaps: own, marks: marks.get(file.path) });
  });
  const command = `git diff ${work?.base.slice(0, 12)} ${work?.commit.slice(0, 12)}`;
  return html`<p class="legend">${marks.size > 0 ? legend : 'Which of these lines the tests run was not measured.'}</p>
    ${drawn}
    ${filesLeftOut > 0 && omission(`The page has no room for ${plural(filesLeftOut, 'more file')}. See \`${command}\`.`)}`;
}

interface Annotations {
  /** Null if nothing links to these lines. */
  id: string | null;
  gaps: Gap[];
  marks: Map<number, LineMark> | undefined;
}

function fileHtml(file: ShownFile, annotations: Annotations): Content {
  const { path, added, removed, remarks, hunks, isOfInterest } = file;
  const { id, gaps, marks } = annotations;
  const notRun = [...(marks?.values() ?? [])].filter((mark) => mark === 'not_run').length;
  const outOfSight = gaps.filter(({ line }) => !showsLine(file, line));
  return html`<details class="file" id="${id}"${isOfInterest && html` open`}>
    <summary><code class="path">${path}</code>
      <span class="counts">${notRun > 0 && html`<b class="bad">${MARK_SIGNS.not_run} ${notRun} not run</b> `}<span class="good">+${added}</span> <span class="bad">−${removed}</span></span></summary>
    ${remarks.map(omission)}
    ${outOfSight.map(({ line, text }) => html`<p class="note">Line ${line}: ${prose(text)}</p>`)}
    ${hunks.map((hunk) => html`<div class="hunk">${hunkHtml(hunk, path, annotations)}</div>`)}
  </details>`;
}

function hunkHtml(lines: PatchLine[], path: string, { id, gaps, marks }: Annotations): Content {
  const coloured = colourLines(
    lines.map(({ sign, text }) => (sign === '-' ? '' : text)),
    path,
  );
  return lines.map(({ sign, text, number, shownNumber }, row) => {
    const isGone = sign === '-';
    const mark = isGone ? undefined : marks?.get(number);
    const tokens = coloured[row]?.map(({ text, role }) =>
      role === 'text' ? text : html`<i class="${role}">${text}</i>`,
    );
    const gutter = mark
      ? html`<b class="mark ${mark}" role="img" aria-label="${MARK_MEANINGS[mark]}">${MARK_SIGNS[mark]}</b>`
      : html`<b></b>`;
    const notes = gaps.filter(({ line }) => line === number && !isGone);
    return [
      html`<div class="line ${CHANGES[sign]} ${mark}"${id && !isGone && html` id="${id}-${number}"`}><span>${shownNumber}</span>${gutter}<span>${sign}</span><code>${isGone ? text : tokens}</code></div>`,
      notes.map((gap) => html`<p class="note">${prose(gap.text)}</p>`),
    ];
  });
}
