import { personaName } from '../model/replies.ts';
import type { TranscriptFile, TranscriptLine } from '../storage/transcripts.ts';
import { oneLine } from '../text/printable.ts';

/** A transcript's line as plain text, newline included where one is due. */
export function transcriptText(
  line: TranscriptLine,
  { actor, round }: TranscriptFile,
  feature: string | undefined,
): string {
  switch (line.type) {
    case 'start':
      return `\n── ${[personaName(actor), feature, `round ${round}`, line.provider].filter(Boolean).join(' · ')}\n`;
    case 'text':
    case 'output':
      return line.text;
    case 'tool':
      return `  ${oneLine(`${line.name} ${line.detail}`)}\n`;
    case 'tool_result':
      return line.ok ? '' : `  failed: ${oneLine(line.output).slice(0, 300)}\n`;
    case 'notice':
      return `  ! ${line.text}\n`;
    case 'gate':
      return `$ ${line.run}\n`;
    case 'gate_result':
      return `${line.name} ${line.passed ? 'passed' : 'failed'} in ${line.seconds.toFixed(1)}s${line.flaky ? ' (flaky)' : ''}\n`;
    case 'end':
      return line.summary && `→ ${line.summary}\n`;
  }
}
