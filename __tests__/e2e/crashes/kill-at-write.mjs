// Loaded before harness. It kills the process at the write to a journal's file whose number is in KILL_AT_WRITE.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

let left = Number(process.env.KILL_AT_WRITE);
const journals = new Set();
const { openSync } = fs;

fs.openSync = (path, flags, ...rest) => {
  const descriptor = openSync(path, flags, ...rest);
  if (flags === 'w' && /\/journal\./.test(path)) journals.add(descriptor).add(path);
  return descriptor;
};

for (const name of ['writeSync', 'fsyncSync', 'renameSync']) {
  const real = fs[name];
  fs[name] = (target, ...rest) => {
    if (journals.has(target) && --left === 0) process.kill(process.pid, 'SIGKILL');
    return real(target, ...rest);
  };
}
syncBuiltinESMExports();
