// Turns our rules into a profile for macOS's Seatbelt, in which the last rule that matches wins.

import { type Invocation, type Rules, SANDBOX_VARIABLE } from './rules.ts';

const DEVICES = '(regex #"^/dev/(null|zero|u?random|tty.*|ptmx|dtracehelper|fd/.*|std(out|err))$")';

export function throughSeatbelt(rules: Rules, { program, args, env }: Invocation): Invocation {
  return {
    program: '/usr/bin/sandbox-exec',
    args: ['-p', profileOf(rules), program, ...args],
    env: { ...env, [SANDBOX_VARIABLE]: 'seatbelt' },
  };
}

function profileOf({ write, read, hide, ports }: Rules): string {
  // A rule with no path would apply to every path.
  const beneath = (rule: string, paths: string[]) =>
    paths.length > 0 ? [`(${rule} ${paths.map((path) => `(subpath ${JSON.stringify(path)})`).join(' ')})`] : [];
  const ownPorts = (ports ?? []).map((port) => `(allow network-outbound (remote tcp "localhost:${port}"))`);
  return [
    '(version 1) (allow default)',
    `(deny file-write*) (allow file-write* ${DEVICES})`,
    ...beneath('allow file-write*', write),
    ...beneath('deny file-read-data', hide),
    ...beneath('allow file-read-data', [...read, ...write]),
    '(deny signal) (allow signal (target same-sandbox))',
    ...(ports ? ['(deny network-outbound)', ...ownPorts, ...beneath('allow network-outbound', write)] : []),
  ].join('\n');
}
