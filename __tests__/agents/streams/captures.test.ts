import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../../support/scratch.ts';
import { skipUnless } from '../../support/tools.ts';
import { replay } from './replay.ts';

const samples = process.env.HARNESS_SAMPLES;
const read = (file) => readFileSync(join(samples, 'streams', file), 'utf8');

const ENDINGS = {
  replied: ['success', 'no_structured_output', 'not_run'],
  login: ['auth'],
  limit: ['rate_limit'],
  credit: ['quota'],
  overload: ['server_error', 'overloaded', 'network'],
  context: ['context_overflow'],
  session: ['session_not_found'],
  missing: ['bad_model'],
  crash: ['interrupted', 'incomplete', 'empty_response', 'refusal', 'max_output_tokens', 'max_budget', 'max_turns'],
};
/** Quotas that come back by themselves. */
const LIMITS = ['claude/fail-usage-limit.jsonl', 'gemini/fail-quota.jsonl'];
/** Modes that the harness does not use: `codex exec`, Claude's plan mode, and a parent that stands in for it. */
const OTHER_MODES = /^codex\/(?!app-server)|^claude\/perm-plan|kill-parent/;

/** Where a stream does not hold the truth, and how far off it is: [input, cache_write, cache_read, output]. */
const DIFFERENCES = [
  // A response that broke off is counted, with Claude's estimate of its output.
  [/claude.(fail-stall|retry-then-ok)/, [100, 10, 1000, 8]],
  [/claude.fail-disconnect/, [6600, 660, 66_000, 88]],
  [/claude.structured-invalid/, [0, 0, 0, -88]],
  // Killed, and recorded without the partial messages that carry the output count.
  [/claude.(kill-group-kill-1|kill-(group-)?term|resume-after-term-1)/, [0, 0, 0, -19]],
  // Ended before any count was printed. The adapters read these from a log or an export, which no capture has.
  [/app-server-eof|acp-(cancel|fail-401)|gemini.kill/, 'none'],
  // OpenCode prints a count only once the request's tools have finished, and over ACP only the last.
  [/opencode.kill/, 'none'],
  [/opencode.acp-permission/, [-107, 0, -1000, -23]],
  [/opencode.acp-success/, [-307, 0, -3000, -63]],
  // A title request and a sub-agent, both of which the adapter turns off.
  [/opencode.(success-tools|acp-resume-1)/, [-7, 0, 0, -3]],
  [/opencode.subagent/, [-200, 0, -2000, -40]],
];

test('every capture gives its true outcome, and its true tokens as far as it holds them', async () => {
  skipUnless(samples, 'HARNESS_SAMPLES is not set');
  const place = scratch();
  // OpenCode is refused a turn when nothing says which vendor the user chose.
  place.env.ANTHROPIC_API_KEY = 'dummy';
  const captures = Object.entries(JSON.parse(read('expected.json')).captures).filter(
    ([file]) => !OTHER_MODES.test(file),
  );
  expect(captures.length).toBeGreaterThan(100);
  for (const [file, { outcome: truth, tokens, exitCode, killedByTimeout }] of captures) {
    const agent = file.includes('/acp-') ? 'acp' : file.split('/')[0];
    const settings = {
      code: killedByTimeout ? 0 : exitCode,
      readOnly: read(file).includes('"sandbox":{"type":"readOnly"'),
      session: file.includes('acp-resume-2') ? 'earlier' : null,
    };
    const { outcome, usage } = await replay(place, agent, read(file).split('\n'), settings);

    const ending = LIMITS.includes(file) ? 'limit' : Object.keys(ENDINGS).find((key) => ENDINGS[key].includes(truth));
    expect.soft(outcome?.failure ?? outcome?.kind ?? 'crash', file).toBe(ending);
    const difference = DIFFERENCES.find(([files]) => files.test(file))?.[1] ?? [0, 0, 0, 0];
    const counts = [tokens.freshInput, tokens.cacheWrite, tokens.cacheRead, tokens.output];
    const expected = counts.map((count, at) => (difference === 'none' ? 0 : count + difference[at]));
    const [input, cache_write, cache_read, output] = expected;
    expect.soft(usage, file).toEqual({ input, cache_write, cache_read, output });
  }
});
