import { personaName } from '../../model/replies.ts';
import type { TranscriptFile } from '../../storage/transcripts.ts';
import { formatTokens } from '../../text/quantities.ts';
import { joined, type Line, linesOf, span, truncate, widthOf, wrap, wrapAll } from '../text/line.ts';
import { FENCE, markdownLine } from '../text/markdown.ts';
import { roleOf } from '../theme.ts';
import type { Block } from './blocks.ts';

export interface Look {
  width: number;
  /** Show what tools and green gates printed. */
  expanded: boolean;
  /** A running step shows what its gates print, and folds it away when it ends. */
  isRunning(step: number): boolean;
  /** The id of a transcript's feature, where several features are shown together. */
  idOf(subject: string): string | undefined;
}

export function tick(ok: boolean) {
  return ok ? span('✓', 'good') : span('✗', 'bad');
}

export function gateOutcome({ passed, seconds, flaky }: { passed: boolean; seconds: number; flaky: boolean }): Line {
  const time = seconds < 10 ? seconds.toFixed(1) : Math.round(seconds);
  return [tick(passed), span(` ${time}s`, 'muted'), ...(flaky ? [span(' flaky', 'warning')] : [])];
}

function call(name: string, detail: string, outcome: Line, width: number): Line {
  const room = width - widthOf(outcome) - 2;
  return [...truncate([span(`  ${name}  `, 'accent'), span(detail, 'muted')], room), span('  '), ...outcome];
}

export function blockLines(block: Block, file: TranscriptFile, { width, expanded, isRunning, idOf }: Look): Line[] {
  switch (block.type) {
    case 'start': {
      const round = file.round > 0 && `round ${file.round}`;
      const facts = [idOf(file.subject), block.provider, block.model, round].map((fact) =>
        fact ? span(fact, 'muted') : null,
      );
      return [[], joined([span(personaName(file.actor), roleOf(file.actor)), ...facts])];
    }
    case 'text':
      if (FENCE.test(block.text)) return [];
      return wrap([span('  '), ...markdownLine(block.text.trimEnd(), block.isCode)], width);
    case 'output': {
      // A progress bar redraws itself after each carriage return.
      const latest = block.text.trimEnd().split('\r').at(-1) ?? '';
      const isFolded = block.isFolded || !isRunning(file.step);
      return isFolded && !expanded ? [] : wrap([span(`    ${latest}`, 'muted')], width);
    }
    case 'tool': {
      const { name, detail, result } = block;
      const head = call(name, detail, result ? [tick(result.ok)] : [], width);
      if (!expanded) return [head];
      const isCut = head.some(({ text }) => text === '…');
      const body = [isCut && detail, result?.output].filter(Boolean).join('\n');
      return [head, ...wrapAll(linesOf(body, 'muted', '    '), width)];
    }
    case 'gate':
      return [call(block.name, block.run, block.result ? gateOutcome(block.result) : [], width)];
    case 'gate_result':
      // With the output folded away, the gate's own line is right above.
      if (block.isRepeat && !expanded && !isRunning(file.step)) return [];
      return [call(block.name, '', gateOutcome(block), width)];
    case 'notice':
      return wrapAll(linesOf(block.text, 'warning', '  '), width);
    case 'end': {
      const [first = [], ...rest] = linesOf(block.summary);
      const tokens = block.tokens > 0 && span(`${formatTokens(block.tokens)} tokens`, 'muted');
      if (first.length === 0 && !tokens) return [];
      const head = [span('  '), tick(block.ok), span(' '), ...joined([first, tokens])];
      return wrapAll([head, ...rest.map((line) => [span('    '), ...line])], width);
    }
  }
}
