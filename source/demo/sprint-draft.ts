function plan(reviewed: boolean): string {
  return [
    '# Balances for a plain-text ledger',
    '',
    'Three small modules, each with its own tests:',
    '',
    '- `src/parse.js` turns `date account amount` lines into entries.',
    '- `src/balance.js` adds the entries up by account.',
    '- `src/cli.js` reads a file and prints the balances.',
    ...(reviewed ? ['', '**Amounts are whole cents**, through `toCents`, so that sums are exact.'] : []),
    '',
    'Try it with `node src/cli.js sample.ledger`.',
  ].join('\n');
}

const FEATURES = [
  {
    key: 'parse',
    title: 'Parse ledger lines',
    description: 'Turn the text of a ledger into entries.',
    acceptance_criteria: [
      '"2026-01-02 food -12.50" gives the account food and -1250 cents',
      'A bad line is an error that gives its number',
    ],
    files_affected: ['src/parse.js'],
  },
  {
    key: 'balance',
    title: 'Balance by account',
    description: 'Add entries up by account.',
    acceptance_criteria: ['Entries of one account add up', 'Accounts come in alphabetical order'],
    files_affected: ['src/balance.js'],
  },
  {
    key: 'cli',
    title: 'Print the balances',
    description: 'A command that reads a ledger and prints each balance.',
    acceptance_criteria: [
      'It prints one line for each account',
      'A missing file gets a one-line message and exit code 1',
    ],
    dependencies: ['parse', 'balance'],
    files_affected: ['src/cli.js'],
  },
];

export function draft(reviewed: boolean) {
  return {
    plan: plan(reviewed),
    responses: reviewed ? ['Agreed: amounts are now whole cents.'] : [],
    sprint: { name: 'Balances', goal: 'See what each account holds', features: FEATURES },
  };
}
