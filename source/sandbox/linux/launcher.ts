// A program of its own. It confines itself and then becomes the command, which so keeps its pid, pipes and exit code.

import { writeSync } from 'node:fs';
import { constants } from 'node:os';
import { messageOf } from '../../errors.ts';
import { CANNOT_START, SANDBOX_VARIABLE } from '../rules.ts';
import { confine } from './landlock.ts';
import { native } from './libc.ts';
import { receive } from './protocol.ts';

const [F_SETFD, SIG_SETMASK, SIG_DFL] = [2, 2, 0];
const SIGNAL_SET_BYTES = 128;

/** Node ignores two signals, and closes the standard streams at an exec. A command must inherit neither. */
function undoNodeDefaults(): void {
  const [signal, fcntl] = [native('signal', ['int', 'long']), native('fcntl', ['int', 'int', 'long'])];
  for (const ignored of [constants.signals.SIGPIPE, constants.signals.SIGXFSZ]) signal(ignored, SIG_DFL);
  native('sigprocmask', ['int', 'void *', 'void *'])(SIG_SETMASK, Buffer.alloc(SIGNAL_SET_BYTES), null);
  for (const stream of [0, 1, 2]) fcntl(stream, F_SETFD, 0);
}

function orExit(code: number, complaint: string, step: () => void): void {
  try {
    step();
  } catch (error) {
    writeSync(2, `${complaint}${messageOf(error)}\n`);
    process.exit(code);
  }
}

const { rules, command } = receive();
orExit(126, 'Landlock failed with ', () => {
  process.env[SANDBOX_VARIABLE] = `landlock-${confine(rules)}`;
});
undoNodeDefaults();
orExit(127, CANNOT_START, () => native('execvp', ['str', 'str *'])(command[0], [...command, null]));
