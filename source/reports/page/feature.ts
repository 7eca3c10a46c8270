// One feature's section of the page.

import { accountOf } from '../../model/account.ts';
import { type Evidence, statusOfAttempt } from '../../model/attempt.ts';
import { describeAmendment, READING_QUESTION, type Reading } from '../../model/meaning.ts';
import { plainResult } from '../../model/plain-words.ts';
import { type CostNote, measurements, modelsWords } from '../receipt-text.ts';
import { describeSpend } from '../spend.ts';
import { criteriaHtml, type Pictures } from './checks.ts';
import { diffHtml, type ShownFeature, testsHtml } from './diff.ts';
import { bulletList, type Content, html, prose, sign, type Tone } from './markup.ts';

export function headlineOf(work: Evidence): { words: string; tone: Tone } {
  if (work.stage === 'blocked') return { words: 'blocked', tone: 'bad' };
  if (work.stage !== 'landed')
    return { words: `not finished: ${statusOfAttempt(work).replace('_', ' ')}`, tone: 'open' };
  const { words, isGood } = plainResult(work);
  return { words, tone: isGood ? 'good' : 'warning' };
}

export function featureHtml(feature: ShownFeature, pictures: Pictures, billing: CostNote): Content {
  const { work, change, anchor } = feature;
  const { id, title, readings, amendments, blockedReason, pullRequest } = work;
  const { words, tone } = headlineOf(work);
  const { summary } = accountOf(work);
  const said = modelsWords(work);
  return html`<article id="${anchor}">
    <header><p class="eyebrow">${id}${pullRequest && ` · pull request #${pullRequest.number}, ${pullRequest.state}`}</p>
      <h2>${title}</h2>
      <p class="signed result">${sign(tone)}<b class="verdict">${words}</b></p></header>
    ${blockedReason && html`<p class="lines">${prose(blockedReason)}</p>`}
    ${summary && html`<p class="lines"><span class="muted">Lucy says:</span> ${prose(summary)}</p>`}
    ${criteriaHtml(feature, pictures)}
    ${readings.length > 0 && html`<h3>${READING_QUESTION}</h3>${readings.map(readingHtml)}`}
    ${amendments.length > 0 && html`<h3>Criteria that you changed</h3>${bulletList(amendments.map(describeAmendment))}`}
    ${change && testsHtml(change)}
    <h3>The change</h3>${diffHtml(feature)}
    <h3>Cost</h3><p>${describeSpend(work.spend, billing)}</p>
    <details class="more"><summary>All that the harness measured</summary>${bulletList(measurements(work, billing, String))}</details>
    ${said.length > 0 && html`<details class="more"><summary>In the models' words</summary>${bulletList(said)}</details>`}
  </article>`;
}

export function readingHtml({ criterion, example, does, couldMean, isMeant }: Reading): Content {
  const chosen = html` <b class="good">✓ You chose this.</b>`;
  return html`<div class="reading"><p>${prose(example)}</p>
    <dl><dt>Now</dt><dd>${prose(does)}${isMeant === true && chosen}</dd>
      <dt>Or</dt><dd>${prose(couldMean)}${isMeant === false && chosen}</dd></dl>
    <p class="muted">The criterion: ${prose(criterion)}</p></div>`;
}
