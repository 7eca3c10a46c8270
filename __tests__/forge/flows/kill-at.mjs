// Loaded before the CLI, this kills it at the moment that KILL_AT names: just after an event of that type is
// journalled, `pushed`, or `sending` or `sent` for a request that changes something. A number counts all of these.
// KILL_IN spares every command but that one.
import childProcess from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

let count = 0;
function reach(moment) {
  if (process.env.KILL_IN && process.argv[2] !== process.env.KILL_IN) return;
  count += 1;
  if (![moment, String(count)].includes(process.env.KILL_AT)) return;
  fs.writeSync(2, `Killed at ${moment}\n`);
  process.kill(process.pid, 'SIGKILL');
}

const { writeFileSync } = fs;
fs.writeFileSync = (descriptor, data, ...rest) => {
  writeFileSync(descriptor, data, ...rest);
  const type = /^\{"v":2,"seq":\d+,"at":\d+,"type":"(\w+)"/.exec(String(data))?.[1];
  if (type) reach(type);
};

const { spawn } = childProcess;
childProcess.spawn = (program, args, ...rest) => {
  const child = spawn(program, args, ...rest);
  const isPush = program === 'git' && args.includes('push') && !args.includes('--dry-run');
  return isPush ? child.prependListener('exit', () => reach('pushed')) : child;
};
syncBuiltinESMExports();

const changes = ({ method, path }) => method !== 'GET' && !path.endsWith('/graphql');
subscribe('undici:request:create', ({ request }) => changes(request) && reach('sending'));
subscribe('undici:request:headers', ({ request }) => changes(request) && reach('sent'));
