import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Config } from '../config/schema.ts';
import { UsageError } from '../errors.ts';
import type { Project } from '../storage/project.ts';
import { gitIn } from '../workspace/git.ts';
import { chooseLanesFolder, findOutsideDependencies } from '../workspace/lanes/location.ts';
import { locateRepository } from '../workspace/repository.ts';
import { type Diagnosis, diagnosesOf } from './diagnose.ts';

/** Where lanes go, and what would not work there. */
export async function diagnoseLanes(project: Project, config: Config): Promise<Diagnosis> {
  const say = diagnosesOf('lanes');
  try {
    const top = (await locateRepository(project.root))?.top ?? project.root;
    const folder = chooseLanesFolder(project, top, config.lanes_dir);
    const problems = [...pathProblems(folder), ...(await missingDependencies(top, folder))];
    return say(problems.length > 0 ? 'warn' : 'ok', folder, ...problems);
  } catch (error) {
    if (error instanceof UsageError) return say('fail', error.message);
    throw error;
  }
}

function pathProblems(folder: string): string[] {
  return /\s|\/\./.test(folder)
    ? ['Some tools fail under a path with a space or a dot folder. If gates do, set lanes_dir to a plain path.']
    : [];
}

async function missingDependencies(top: string, folder: string): Promise<string[]> {
  const quoted = (path: string) => `'${path.replaceAll("'", "'\\''")}'`;
  const dependencies = await findOutsideDependencies(gitIn(top));
  return dependencies.flatMap(({ manifest, path, neighbour }) => {
    const expected = join(folder, 'lane-1', path);
    if (neighbour !== null || existsSync(expected)) return [];
    const fix = `mkdir -p ${quoted(dirname(expected))} && ln -s ${quoted(join(top, path))} ${quoted(expected)}`;
    return [`${manifest} needs ${path}, which a lane will not find. To link it, run: ${fix}`];
  });
}
