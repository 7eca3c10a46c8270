import which from 'which';

export function findProgram(program: string, env: NodeJS.ProcessEnv): string | null {
  // Given an empty PATH, `which` would search this process's own.
  return which.sync(program, { path: env.PATH || '/dev/null', nothrow: true });
}
