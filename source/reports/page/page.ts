// `report --html`: one file that needs no server, no network and no script.

import { createHash } from 'node:crypto';
import type { Evidence } from '../../model/attempt.ts';
import { type Attention, toldOnce, worstFirst } from '../../model/attention.ts';
import { totalLines } from '../../model/gaps.ts';
import { hasHeld } from '../../model/kept-checks.ts';
import { describeReading } from '../../model/meaning.ts';
import { attentionOfRun } from '../../model/run-attention.ts';
import { addSpend, noSpend } from '../../model/usage.ts';
import { attentionOf } from '../../model/work-attention.ts';
import { formatCounted, localTime, plural } from '../../text/quantities.ts';
import { howToAnswer, KIND_NAMES } from '../attention-text.ts';
import { checksOfWork, TRIED_HEADING } from '../checks-text.ts';
import type { CostNote } from '../receipt-text.ts';
import type { ReportScope } from '../scope.ts';
import { describeCost, describeSpend } from '../spend.ts';
import { checksHtml, embedPictures } from './checks.ts';
import { anchorOf, excerptHtml, type ShownFeature } from './diff.ts';
import { featureHtml, headlineOf, readingHtml } from './feature.ts';
import { type Content, html, Markup, omission, prose, sign, type Tone } from './markup.ts';
import { type ChangeSource, readChanges } from './read-changes.ts';
import { STYLE } from './style.ts';

const MOST_FEATURES = 100;
const MOST_ENTRIES = 200;

/** If text ever did get through as markup, it could still run nothing and fetch nothing. */
const POLICY = [
  "default-src 'none'",
  'img-src data:',
  `style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'`,
  "base-uri 'none'",
  "form-action 'none'",
].join('; ');

const TONES: Partial<Record<Attention['kind'], Tone>> = {
  blocked: 'bad',
  other_reading: 'open',
  finding: 'open',
  observation: 'open',
};

interface PageContent extends ReportScope {
  name: string;
  /** The criteria on the board, by the feature's key. */
  criteria: Record<string, string[]>;
  billing: CostNote;
}

interface PageSource extends ChangeSource {
  readPicture: Parameters<typeof embedPictures>[0];
}

export async function reportPage(content: PageContent, source: PageSource): Promise<string> {
  const { name, sprints, features, run, billing } = content;
  const chosen = chooseFeatures(features);
  const changes = await readChanges(chosen, source);
  const shown = chosen.map((work, at) => ({
    work,
    asked: content.criteria[work.key] ?? [],
    change: changes[at] ?? null,
    anchor: `f${at + 1}`,
  }));
  const pictures = embedPictures(source.readPicture);
  const ofNoFeature = checksOfWork([], run);
  const leftOut = features.length - shown.length;
  return html`<!doctype html>
    <html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${POLICY}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${[name, ...sprints].join(' · ')}</title>
    <style>${new Markup(STYLE)}</style></head>
    <body><main>
    <header><p class="eyebrow">${[...sprints, localTime().slice(0, 16)].join(' · ')}</p><h1>${name}</h1>${figuresHtml(content)}</header>
    ${attentionHtml(content, shown)}
    ${shown.length > 1 && html`<nav><h2>Features</h2><ol class="rows">${shown.map(indexRow)}</ol></nav>`}
    ${leftOut > 0 && omission(`The page has no room for ${plural(leftOut, 'more feature')}. \`harness report ID --html FILE\` shows any one.`)}
    ${shown.map((feature) => featureHtml(feature, pictures, billing))}
    ${ofNoFeature.length > 0 && html`<article><h2>${TRIED_HEADING} besides</h2>${checksHtml(ofNoFeature, pictures)}</article>`}
    <footer class="muted">${run && `The latest run, with any planning and testing: ${describeSpend(run.spend, billing)}. `}Written by <code>harness report</code>.</footer>
    </main></body></html>
    `.source;
}

/** Those that need a look come before the rest, and then the latest. They keep their order. */
function chooseFeatures(features: Evidence[]): Evidence[] {
  const needsEyes = (work: Evidence) => Number(attentionOf(work).length > 0);
  const chosen = new Set(features.toSorted((one, other) => needsEyes(one) - needsEyes(other)).slice(-MOST_FEATURES));
  return features.filter((work) => chosen.has(work));
}

function figuresHtml({ features, run, billing }: PageContent): Content {
  const done = features.filter(({ stage }) => stage === 'landed');
  const checks = checksOfWork(features, run);
  const lines = totalLines(done.flatMap(({ proof }) => proof?.lines ?? []));
  const spend = features.map((work) => work.spend).reduce(addSpend, noSpend());
  const share = (part: number, whole: number) => (whole === 0 ? 'None' : html`${part} <small>of ${whole}</small>`);
  const figure = (value: Content, label: string) => html`<li><b>${value}</b> <span class="muted">${label}</span></li>`;
  return html`<ul class="figures">
    ${figure(share(done.length, features.length), 'features built')}
    ${figure(share(checks.filter(hasHeld).length, checks.length), checks.length > 0 ? "of Amy's checks held" : 'tried by Amy')}
    ${figure(share(lines.run, lines.changed), lines.changed > 0 ? 'measured lines run by tests' : 'of the lines measured')}
    ${figure(html`${formatCounted(spend)} <small>tokens</small>`, `on features, ${describeCost(spend, billing.subscription)}`)}
  </ul>`;
}

function indexRow({ work, anchor }: ShownFeature): Content {
  const { words, tone } = headlineOf(work);
  return html`<li><a class="signed" href="#${anchor}">${sign(tone)}<span class="entry"><b>${work.title}</b>
    <span class="muted">${words}</span></span></a></li>`;
}

interface Entry extends Attention {
  work?: Evidence;
}

function attentionHtml({ features, run }: PageContent, shown: ShownFeature[]): Content {
  const all = toldOnce<Entry>(
    worstFirst([
      ...features.flatMap((work) => attentionOf(work).map((entry) => ({ ...entry, work }))),
      ...(run ? attentionOfRun(run) : []),
    ]),
  );
  const isUntried = ({ kind }: Attention) => Number(kind === 'not_tried');
  const entries = all.toSorted((one, other) => isUntried(other) - isUntried(one)).slice(0, MOST_ENTRIES);
  const rest = all.length - entries.length;
  const advice = howToAnswer(entries);
  return html`<section><h2>Needs your eyes${all.length > 0 && html` <span class="count">${all.length}</span>`}</h2>
    <ol class="rows">${entries.map((entry) => entryHtml(entry, shown))}
      ${all.length === 0 && html`<li class="signed">${sign('good')}<p>Nothing needs your eyes.</p></li>`}</ol>
    ${rest > 0 && omission(`The page has no room for ${rest} more. \`harness report\` lists them all.`)}
    ${advice && html`<p class="muted advice">${prose(advice)}</p>`}</section>`;
}

function entryHtml({ kind, feature, text, path, line, work }: Entry, shown: ShownFeature[]): Content {
  const section = feature === null ? undefined : shown.find((one) => one.work === work);
  const place = [feature && `${feature} ${work?.title ?? ''}`, path && `${path}${line === null ? '' : `:${line}`}`]
    .filter(Boolean)
    .join(' · ');
  const reading = work?.readings.find((one) => describeReading(one) === text);
  return html`<li class="signed">${sign(TONES[kind] ?? 'warning')}<div>
    <p class="entry"><b>${KIND_NAMES[kind]}</b> ${section ? html`<a href="#${anchorOf(section, path, line)}">${place}</a>` : place}</p>
    ${reading ? readingHtml(reading) : html`<p class="lines">${prose(text)}</p>`}
    ${section && excerptHtml(section, path, line)}</div></li>`;
}
