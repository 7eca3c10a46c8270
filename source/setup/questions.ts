import { packageFile } from '../package-files.ts';

export interface SetupNeeds {
  /** `git init` and a first commit are on offer. */
  git: boolean;
  /** There is no repository, so runs keep a snapshot of the folder. */
  isSnapshot: boolean;
  /** Ignored files that lanes may need, while the user has yet to say whether they get a copy. */
  localFiles: string[];
  /** The first of those files that names a database or a like service, and the variable that does. */
  service: { file: string; variable: string } | null;
  /** There is nothing for Scout to survey. */
  empty: boolean;
}

/** A question that is put before a project's first run, in the TUI and on a plain terminal alike. */
export interface SetupQuestion {
  title: string;
  detail: string;
  /** What each answer means. */
  yes: string;
  no: string;
  defaultsToYes: boolean;
  /** What to tell a user who could not be asked. */
  unasked?: string;
}

export interface SetupAnswers {
  createGit: boolean;
  /** The ignored files that lanes get a copy of; null if nobody was asked. */
  copy: string[] | null;
}

const GIT_QUESTION: SetupQuestion = {
  title: 'Start a git history here?',
  detail: 'Each feature then lands as one commit.',
  yes: 'run git init, and make a first commit',
  no: 'track the work in a private snapshot',
  defaultsToYes: true,
};

function copyQuestion({ localFiles, service, isSnapshot }: SetupNeeds): SetupQuestion {
  const warning = service
    ? ` ${service.variable} in ${service.file} names a database or another service, which agents and tests would share with you.` +
      ` To give each lane its own, see "What a lane has of its own" in ${packageFile('docs/lanes.md')}.`
    : '';
  const detail = `${isSnapshot ? 'The snapshot leaves out' : 'Git ignores'} ${localFiles.join(', ')}, so lanes have no copy.${warning}`;
  return {
    title: 'Copy ignored files to lanes?',
    detail,
    yes: 'the gates need them, and agents may read them',
    no: 'keep them from the agents',
    // These files hold secrets.
    defaultsToYes: false,
    unasked: `${detail} If the gates need one, set "copy" in harness.yaml.`,
  };
}

/** `ask` gives null if there is nobody to ask. */
export async function askAboutSetup(
  needs: SetupNeeds,
  ask: (question: SetupQuestion) => Promise<boolean | null>,
): Promise<SetupAnswers> {
  const { git, localFiles } = needs;
  const createGit = git && ((await ask(GIT_QUESTION)) ?? GIT_QUESTION.defaultsToYes);
  const copies = localFiles.length > 0 ? await ask(copyQuestion(needs)) : null;
  if (copies === null) return { createGit, copy: null };
  return { createGit, copy: copies ? localFiles : [] };
}
