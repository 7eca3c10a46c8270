// Has Claude Code run `harness prove` whenever it stops.

import { join } from 'node:path';
import { applyEdits, modify, type ParseError, parse } from 'jsonc-parser';
import { z } from 'zod';
import { FileError } from '../errors.ts';
import { changeText } from '../text/write-text.ts';
import { installFile, OURS } from './install-skills.ts';

const SCRIPT_FILE = '.claude/prove.sh';
const SETTINGS_FILE = '.claude/settings.json';
const HOOK = { hooks: [{ type: 'command', command: `sh "$CLAUDE_PROJECT_DIR/${SCRIPT_FILE}"`, timeout: 900 }] };

const SCRIPT = `# ${OURS}
# Claude Code sets this when a stop hook has already sent it back, so the hook cannot loop.
grep -Eq '"stop_hook_active": *true' && exit 0
# In a run of harness, the harness measures the work itself.
[ -n "$HARNESS_PERSONA" ] && exit 0
report=$(harness prove 2>&1)
case $? in
  0) exit 0 ;;
  1 | 3) printf '%s\\n' "$report" | grep -v -e '^…' -e --accept >&2; exit 2 ;; # 2 gives this text to the agent
  *) printf '%s\\n' "$report" >&2; exit 1 ;;                                   # 1 shows it to you, and lets it stop
esac
`;

const settingsSchema = z.object({ hooks: z.object({ Stop: z.array(z.unknown()).optional() }).optional() });

/** Says what it did, a line each. The settings keep all else that they hold. */
export function installStopHook(root: string): string[] {
  const file = join(root, SETTINGS_FILE);
  const { text } = changeText(file, (saved) => ({ text: withHook(file, saved ?? '') }));
  const done =
    text === null ? `${SETTINGS_FILE} has the stop hook already.` : `Added the stop hook to ${SETTINGS_FILE}.`;
  return [installFile(root, SCRIPT_FILE, SCRIPT), done];
}

/** Null if it is there. */
function withHook(file: string, saved: string): string | null {
  const bom = saved.startsWith('\uFEFF') ? '\uFEFF' : '';
  const text = saved.trim() === '' ? '{}\n' : saved.slice(bom.length);
  const errors: ParseError[] = [];
  const { data } = settingsSchema.safeParse(parse(text, errors));
  if (!data || errors[0]) {
    const line = errors[0] ? text.slice(0, errors[0].offset).split('\n').length : null;
    const message = errors[0] ? 'this is not valid JSON' : 'this must be an object, in which hooks.Stop is a list';
    throw new FileError([{ file, line, message, fix: 'Correct it, and install again' }]);
  }
  if (JSON.stringify(data.hooks?.Stop ?? []).includes(SCRIPT_FILE)) return null;
  const indent = /^[ \t]+/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length };
  return bom + applyEdits(text, modify(text, ['hooks', 'Stop', -1], HOOK, { formattingOptions }));
}
