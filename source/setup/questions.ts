export interface SetupNeeds {
  /** `git init` and a first commit are on offer. */
  git: boolean;
  /** Ignored files that lanes may need, while the user has yet to say whether they get a copy. */
  localFiles: string[];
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

function copyQuestion(files: string[]): SetupQuestion {
  const detail = `Git ignores ${files.join(', ')}, so lanes have no copy.`;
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
  { git, localFiles }: SetupNeeds,
  ask: (question: SetupQuestion) => Promise<boolean | null>,
): Promise<SetupAnswers> {
  const createGit = git && ((await ask(GIT_QUESTION)) ?? GIT_QUESTION.defaultsToYes);
  const copies = localFiles.length > 0 ? await ask(copyQuestion(localFiles)) : null;
  if (copies === null) return { createGit, copy: null };
  return { createGit, copy: copies ? localFiles : [] };
}
