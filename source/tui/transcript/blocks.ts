import type { TranscriptLine } from '../../storage/transcripts.ts';
import { FENCE } from '../text/markdown.ts';

type LineOf<T extends TranscriptLine['type']> = Extract<TranscriptLine, { type: T }>;

/** What is drawn as one: a line of text, or a call with its result. */
export type Block =
  | LineOf<'start' | 'notice' | 'end'>
  /** `isRepeat`: the gate's own line has this result too. */
  | (LineOf<'gate_result'> & { isRepeat?: true })
  | { type: 'text'; text: string; isCode: boolean }
  | { type: 'output'; text: string; isFolded: boolean }
  | (LineOf<'tool'> & { result: LineOf<'tool_result'> | null })
  | (LineOf<'gate'> & { result: LineOf<'gate_result'> | null });

type Streamed = Extract<Block, { type: 'text' | 'output' }>;

/** Wrapping is redone while a line grows, so a line that never ends is broken at a space past this length. */
const LONGEST_LINE = 1500;
/** After this many lines of output, a red gate's result is shown again. */
const LONG_OUTPUT = 10;

/** Joins streamed pieces into lines, and results to their calls. Each block stays on the page where it began. */
export function blocksOf(pages: TranscriptLine[][]): Block[][] {
  const result: Block[][] = [];
  const tools = new Map<string, Extract<Block, { type: 'tool' }>>();
  let gate: { block: Extract<Block, { type: 'gate' }>; output: Block[]; page: number } | null = null;
  let open = null as Streamed | null;
  let isCode = false;

  for (const [page, lines] of pages.entries()) {
    const blocks: Block[] = [];
    for (const line of lines) {
      if (line.type === 'text' || line.type === 'output') {
        for (const piece of line.text.split(/(?<=\n)/)) {
          if (open?.type !== line.type) {
            open =
              line.type === 'text' ? { type: 'text', text: '', isCode } : { type: 'output', text: '', isFolded: false };
            blocks.push(open);
            gate?.output.push(open);
          }
          open.text += piece;
          if (!piece.endsWith('\n')) continue;
          if (FENCE.test(open.text)) isCode = !isCode;
          open = null;
        }
        continue;
      }
      open = null;
      isCode = false;
      if (line.type === 'tool') {
        const block = { ...line, result: null };
        tools.set(line.id, block);
        blocks.push(block);
      } else if (line.type === 'tool_result') {
        const call = tools.get(line.id);
        if (call) call.result = line;
      } else if (line.type === 'gate') {
        gate = { block: { ...line, result: null }, output: [], page };
        blocks.push(gate.block);
      } else if (line.type === 'gate_result' && gate && page - gate.page <= 1) {
        gate.block.result = line;
        for (const block of gate.output) if (block.type === 'output') block.isFolded = line.passed;
        // Long output pushes the gate's own line out of sight.
        if (!line.passed && gate.output.length > LONG_OUTPUT) blocks.push({ ...line, isRepeat: true });
        gate = null;
      } else blocks.push(line);
    }
    // A page is read with its two neighbours only, so no line may run through a whole one.
    if (blocks.length <= 1 && !lines.some((line) => 'text' in line && line.text.includes('\n'))) open = null;
    result.push(blocks);
  }
  return result.map((blocks) => blocks.flatMap(breakIfLong));
}

function breakIfLong(block: Block): Block[] {
  if ((block.type !== 'text' && block.type !== 'output') || block.text.length <= LONGEST_LINE) return [block];
  const pieces = block.text.match(new RegExp(`[^]{1,${LONGEST_LINE}}\\S{0,80}\\s?`, 'gu')) ?? [];
  return pieces.map((text) => ({ ...block, text }));
}
