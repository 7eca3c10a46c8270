import { isAbsolute, posix } from 'node:path';
import { runBlocking } from '../processes/start.ts';
import type { Checkout } from './checkout.ts';

const MOST_NAMESAKES = 10;

/**
 * The lines in the commit's file that a reader would mean by `cited`: a path from the project, the end of one, or an
 * absolute one in any copy of the project. If several files fit, the longest counts. Null if none does.
 * It blocks, because a reply is checked and journalled in the moment that it arrives.
 */
export function countLines({ git, prefix }: Checkout, commit: string, cited: string): number | null {
  const ask = (...args: string[]) =>
    runBlocking('git', args, { cwd: git.cwd, env: git.env, stripFinalNewline: false, maxBuffer: 2 ** 28 });
  const linesIn = (path: string) => {
    const { failed, stdout } = ask('cat-file', 'blob', `${commit}:${path}`);
    return failed ? [] : [stdout.replace(/\n$/, '').split('\n').length];
  };
  const [direct] = linesIn(posix.join(prefix, cited));
  if (direct !== undefined) return direct;

  const end = posix.join('/', cited);
  const paths = ask('ls-tree', '-r', '-z', '--name-only', commit).stdout.split('\0');
  const fitting = paths.filter((path) => (isAbsolute(cited) ? end.endsWith(`/${path}`) : `/${path}`.endsWith(end)));
  if (fitting.length > MOST_NAMESAKES) return Infinity;
  const counts = fitting.flatMap(linesIn);
  return counts.length > 0 ? Math.max(...counts) : null;
}
