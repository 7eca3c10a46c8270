import type { Persona, Reply } from '../model/replies.ts';
import { read, runLedger, say, write } from './agent-actions.ts';
import { draft } from './sprint-draft.ts';

interface ScriptedTurn {
  round: number;
  read_only: boolean;
  prompt: string;
}

interface FeatureScript {
  file: string;
  /** What Lucy says of the finished feature. */
  overview: string;
  /** For each of Lucy's rounds: the edit that she makes, and what she says of it. */
  rounds: [edit: string, words: string][];
  evidence: string[];
  readings?: Reply<'peter'>['readings'];
}

const OTHER_READING = 'One account, with 30 spent';

/** By the start of the feature's title. */
const FEATURE_SCRIPTS: Record<string, FeatureScript> = {
  Parse: {
    overview: 'Each line becomes an entry in whole cents, and a bad line is named by its number.',
    file: 'src/parse.js',
    rounds: [
      ['parse-1', 'One pattern for a line, and `toCents` for the amount.'],
      ['parse-2', 'The proof is right: my test calls the parser and **asserts nothing**. Now it checks the entries.'],
    ],
    evidence: ['src/parse.js:10, tested at test/parse.test.js:5', 'src/parse.js:9, tested at test/parse.test.js:9'],
  },
  Balance: {
    overview: 'Entries add up by account, and the accounts are sorted.',
    file: 'src/balance.js',
    rounds: [
      ['balance-1', 'A `Map` from account to cents will do.'],
      ['balance-2', 'The gate is right: I never **sorted** the accounts.'],
    ],
    evidence: [
      'src/balance.js:3, tested at test/balance.test.js:11',
      'src/balance.js:4, tested at test/balance.test.js:15',
    ],
    readings: [
      {
        index: 1,
        example: 'A ledger spends 10 on "Food" and 20 on "food"',
        does: 'Two accounts, with 10 and 20 spent',
        could_mean: OTHER_READING,
      },
    ],
  },
  Print: {
    overview: 'A command prints each balance, or says in one line what went wrong.',
    file: 'src/cli.js',
    rounds: [
      ['cli-1', 'Read the file, parse it, and print each balance.'],
      ['cli-2', 'Peter is right. A missing file now gets one line and exit code 1.'],
    ],
    evidence: [
      'src/cli.js prints each balance, tested in test/cli.test.js',
      'src/cli.js catches the error, tested in test/missing.test.js',
    ],
  },
  Fix: {
    overview: 'The parser passes over comments.',
    file: 'src/parse.js',
    rounds: [['fix-1', 'The parser took a comment for an entry. It now passes over them.']],
    evidence: ['src/parse.js:7, tested at test/comments.test.js:5'],
  },
  Follow: {
    overview: 'The error messages have tests.',
    file: 'src/cli.js',
    rounds: [['follow-1', 'Being a script, I answer every comment alike: with tests of the error messages.']],
    evidence: ['src/cli.js:8 and src/cli.js:15, tested in test/message.test.js'],
  },
};

const FOR_OTHER_READING: FeatureScript = {
  file: 'src/balance.js',
  overview: 'Capitals make no difference to the name of an account.',
  rounds: [['reading-1', 'Each name is put in lower case before its entries are added up.']],
  evidence: ['src/balance.js:4, tested at test/capitals.test.js:10'],
};

function scriptOf({ prompt }: ScriptedTurn): FeatureScript {
  const [heading = '', start = ''] = /^# Feature \S+: (\w+).*/m.exec(prompt) ?? [];
  const script = heading.endsWith(OTHER_READING) ? FOR_OTHER_READING : FEATURE_SCRIPTS[start];
  if (!script) throw new Error('The scripted agent knows only the features of the demo.');
  return script;
}

export const PERSONA_SCRIPTS: Partial<Record<Persona, (turn: ScriptedTurn) => Promise<object>>> = {
  scout: async () => ({ guide: 'Plain JavaScript modules in src/, tested with `node --test`.' }),

  async jeff({ round }) {
    await read('README.md');
    if (round > 1) {
      await say('That is all I need. The proposal: **one command** that prints the balance of each account.');
      return {
        proposal:
          '# Proposal\n\nA command reads a ledger file and prints the balance of each account, in alphabetical order.',
        assumptions: ['A ledger has one currency.'],
      };
    }
    await say('The README gives the format of a ledger. One thing is left open.');
    return {
      questions: [
        { question: 'Who reads the balances?', options: ['A person, in a terminal', 'A person, and scripts too'] },
      ],
    };
  },

  async robin({ round }) {
    await read('src/money.js');
    await say(
      round > 1
        ? 'Agreed: `toCents` is there already, so every amount will be whole cents.'
        : 'Three features. The first two can run side by side.',
    );
    return draft(round > 1);
  },

  async neo({ round }) {
    await read('src/money.js');
    if (round > 1) return { summary: 'Answered. I have nothing further.' };
    await say('The plan does not say how amounts are held, and `0.1 + 0.2` is not `0.3`.');
    const finding = {
      severity: 'major',
      title: 'Sums in floating point will drift',
      detail: 'Hold amounts as whole cents.',
      path: 'src/money.js',
    };
    return { summary: 'One objection.', findings: [finding] };
  },

  async lucy(turn) {
    if (turn.read_only) return { outcome: 'done', summary: 'I am only a script. A real agent would answer here.' };
    const { rounds, overview } = scriptOf(turn);
    const [edit = '', words = ''] = rounds[Math.min(turn.round, rounds.length) - 1] ?? [];
    await read('README.md');
    await say(words);
    await write(edit);
    return { outcome: 'done', summary: turn.round > 1 ? 'Fixed.' : 'Written, with tests.', overview };
  },

  async peter(turn) {
    const { file, evidence, readings } = scriptOf(turn);
    const criteria = evidence.map((text, position) => ({ index: position + 1, met: true, evidence: text }));
    await read(file);
    if (scriptOf(turn) !== FEATURE_SCRIPTS.Print || turn.round > 1) {
      await say('Each criterion has code and a test behind it.');
      return { summary: 'Ready to land.', criteria, readings };
    }
    await say('Nothing catches an error from `readFileSync`, so criterion 2 is **not met**.');
    const finding = {
      severity: 'major',
      title: 'A missing file prints a stack trace',
      detail: 'Catch the error.',
      path: file,
    };
    return {
      summary: 'One thing to fix.',
      findings: [finding],
      criteria: [criteria[0], { index: 2, met: false, evidence: 'No error is caught' }],
    };
  },

  async amy() {
    await say('I will try it as the README says, on the sample ledger.');
    const output = await runLedger('sample.ledger');
    await say(`\`\`\`\n${output}\n\`\`\``);
    const observations = ['The amounts do not line up in a column.'];
    const checks = [
      {
        feature: 's1-feat-003',
        index: 1,
        title: 'The sample ledger adds up',
        run: 'node src/cli.js sample.ledger',
        expect: 'food -42.60',
      },
      {
        feature: 's1-feat-003',
        index: 2,
        title: 'A missing file is an error',
        run: 'node src/cli.js no.ledger; echo "exit $?"',
        expect: 'exit 1',
      },
    ];
    if (output.includes('food'))
      return { summary: 'The sample ledger gives the right balances.', checks, observations };
    const failure = {
      kind: 'code',
      title: 'A comment in the ledger is an error',
      detail: `node src/cli.js sample.ledger prints: ${output}`,
    };
    return { summary: 'The sample ledger is refused.', failures: [failure] };
  },
};
