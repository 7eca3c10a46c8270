// What the name of a script, a target or a job says about it.

/** In the order that gates run: a type check may need what the build wrote. */
export const KINDS = ['format', 'lint', 'build', 'typecheck', 'test'] as const;
export type Kind = (typeof KINDS)[number];

/** The first that matches counts, so `test:format` is no test. */
const KIND_BY_WORD: [Kind, RegExp][] = [
  ['format', /\b(g?o?fmt|format(ting)?|prettier|style|black|isort)\b/],
  ['typecheck', /\b(type ?check(ing)?|types?|typings?|tsc|tsd|mypy|pyright)\b/],
  ['lint', /lint|\b(vet|clippy|knip|ruff|flake8|pre commit|spell(ing|check)?)\b/],
  ['build', /\b(build|compile|bundle|generate|gen|codegen|docs?)\b/],
  ['test', /tests?\b|\b(test(all|ing)?|specs?|unit|e2e|integration|cov|cover|coverage|jest|mocha)\b/],
];

const wordsOf = (name: string) =>
  name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[\W_]+/g, ' ')
    .toLowerCase();

export function kindOfName(name: string): Kind | null {
  return KIND_BY_WORD.find(([, words]) => words.test(wordsOf(name)))?.[0] ?? null;
}

export function namesARelease(name: string): boolean {
  return /^(pre ?)?(deploy|publish|release|upload|push|ship)|\b(deploy(ment)?|publish|upload)\b|\b(and|npm|github|create|draft) release\b/.test(
    wordsOf(name),
  );
}

/** Installing, serving, measuring and the like. */
export function namesAChore(name: string): boolean {
  const words = wordsOf(name);
  if (/\b(install|setup|bootstrap|deps|clean|bench(marks?)?|perf|fuzz|audit|watch|report|update)\b/.test(words))
    return true;
  return (
    kindOfName(name) === null &&
    !/\b(check|verify|validate)\b/.test(words) &&
    /\b(init|prepare|sync|download|fetch|tools|env|venv|(pre)?start|stop|up|down|serve|dev|run|db|migrate|seed|reset|version|bump|tag|release|push|notify|comment|login|package|pack|dist)\b/.test(
      words,
    )
  );
}

/** For each kind, the names that projects give its script or target, best first. */
const USUAL_NAMES: Record<Kind, string[]> = {
  format: ['format-check', 'fmt-check', 'check-format', 'check-fmt', 'prettier-check', 'format', 'fmt'],
  lint: ['lint-check', 'lint'],
  build: ['build'],
  typecheck: ['typecheck', 'type-check', 'check-types', 'types-check', 'test-types', 'mypy'],
  test: ['test', 'tests', 'test-ci', 'ci-test', 'test-run', 'test-unit', 'unit-test', 'unit-tests', 'unit', 'test-all'],
};

/** `test:unit`, `test_unit` and Yarn's global `g:test-unit` all count as `test-unit`. */
export function usualNames(kind: Kind, names: string[]): string[] {
  const plain = (name: string) => name.replace(/^g:/, '').replace(/[:_]/g, '-');
  return USUAL_NAMES[kind].flatMap((usual) => names.filter((name) => plain(name) === usual));
}
