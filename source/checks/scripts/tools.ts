// The test, lint and build tools that are known, and what their arguments mean.

import type { Kind } from './names.ts';

const PYTHON_TOOLS: Partial<Record<Kind, string>> = {
  format: 'ruff format|black|isort|yapf|autopep8',
  lint: 'ruff( check)?|flake8|pylint|pycodestyle|pydocstyle|pyflakes|bandit|codespell|yamllint|vulture|deptry|pre-commit run|prek run|lint-imports|check-jsonschema|cog(?=.* --check)|zizmor|cmake-lint|cpplint',
  typecheck: 'mypy|(based)?pyright|ty check|pyrefly check',
  build: 'sphinx-build|mkdocs build',
  test: 'pytest|unittest|manage\\.py test|django(-admin)? test',
};
const OTHER_TOOLS: Record<Kind, string> = {
  format:
    'prettier|oxfmt|dprint (check|fmt)|biome format|deno fmt|cargo fmt|rustfmt|taplo (fmt|format)|go fmt|gofmt|gofumpt|goimports|clang-format(-\\d+)?|shfmt|dotnet format',
  lint: 'eslint|oxlint|xo|standard|ts-standard|stylelint|biome (check|ci|lint)|knip|publint|attw|cspell|markdownlint(-cli2)?|next lint|ng lint|deno lint|cargo (clippy|semver-checks|machete|sort|shear)|go vet|go mod (tidy|verify)|golangci-lint( run)?|staticcheck|revive|golint|shellcheck|actionlint|hadolint|typos|cppcheck|editorconfig-checker|yarn (constraints|dedupe(?= --check))|pnpm dedupe(?= --check)|uv lock(?= --check)|poetry check',
  typecheck: 'tsc|tsgo|vue-tsc|svelte-check|astro check|tsd|flow check|deno check|cargo check',
  build:
    '(vite|next|nuxt|astro|ng) build|tsup|tsdown|rollup|webpack|esbuild|prisma generate|cargo (build|doc)|go (build|generate)|dotnet build|uv build|poetry build|cmake',
  test: 'jest|vitest|mocha|ava|tap|uvu|jasmine|node --test|bun test|deno test|(ng|react-scripts|playwright) test|cypress run|cargo test|go test|ctest|bazel(isk)? test|dotnet test|bats|mvnw?(?=.* (test|verify|package)\\b)|gradlew?(?=.* (test|check|build)\\b)',
};

const TOOLS = [PYTHON_TOOLS, OTHER_TOOLS].flatMap((tools) =>
  Object.entries(tools).map(([kind, names]) => ({
    kind: kind as Kind,
    isPython: tools === PYTHON_TOOLS,
    pattern: new RegExp(`^(${names})(?= |$)`),
  })),
);

/** These run the tests of the language's own runner, by way of a program that few machines have. */
const OTHER_RUNNERS =
  /^(cargo (nextest run|llvm-cov|tarpaulin|hack test|insta test)|gotestsum|richgo test|ginkgo)(?= |$)/;

export interface ToolCall {
  tool: string;
  kind: Kind;
  isPython: boolean;
  isOtherRunner: boolean;
  args: string[];
}

export function recogniseTool(words: string[]): ToolCall | null {
  const text = words.join(' ');
  const call = (tool: string, kind: Kind) => ({ tool, kind, args: words.slice(tool.split(' ').length) });
  const runner = OTHER_RUNNERS.exec(text)?.[0];
  if (runner) return { ...call(runner, 'test'), isPython: false, isOtherRunner: true };
  for (const { kind, isPython, pattern } of TOOLS) {
    const tool = pattern.exec(text)?.[0];
    if (tool) return { ...call(tool, kind), isPython, isOtherRunner: false };
  }
  return null;
}

const WRITES_UNLESS_TOLD =
  /^(ruff format|black|isort|oxfmt|dprint fmt|(deno|cargo|go|taplo) fmt|taplo format|rustfmt|dotnet format|go mod tidy|cargo sort)\b/;
const ONLY_CHECKS = / (--check(-only)?|-c|--diff|-diff|--verify-no-changes|--exit-non-zero-on-fix)( |$)/;
const WRITES =
  / (--(fix|write|apply|in-place)(=true)?( |$))|^(prettier|gofmt|gofumpt|goimports|shfmt)\b.* -w\b|^(clang-format|yapf|autopep8).* -i\b/;

/** Whether the command rewrites files, and then passes. */
export function fixesFiles(command: string): boolean {
  return (WRITES.test(command) || WRITES_UNLESS_TOLD.test(command)) && !ONLY_CHECKS.test(command);
}

export const INSTALLS =
  /^(npm|pnpm|yarn|bun|deno|uv|poetry|pdm|pipenv|pipx|go|cargo|pre-commit|(uv |python[\d.]* -m )?pip3?) (ci|i|install|sync|add|config|get|fetch|venv|mod download|(python|tool) install)( |$)|^yarn( --\S+)*$/;

export const PUBLISHES =
  /^(npm|pnpm|yarn( npm)?|bun|deno|jsr|cargo|uv|poetry|pdm|hatch|flit|lerna|changeset|vsce|pkg-pr-new) publish\b(?!.* --dry-run)|^(twine upload|git push|docker push|gh release (create|upload|edit)|goreleaser(?! (check|build))|semantic-release|release-it|kubectl|helm (install|upgrade)|terraform apply|aws|gcloud|az|vercel|netlify|gh-pages|ssh|scp)(?= |$)|^\S+ (gh-)?deploy\b|^(mvn|gradle)w? .*\b(deploy|publish)/;

const OBJECTIONS: [RegExp, string][] = [
  [PUBLISHES, 'it publishes or deploys'],
  [/^(sudo|apt(-get)?|brew) /, 'it changes the machine'],
  [/^(docker|docker-compose|podman) /, 'it needs containers'],
  [/^(playwright|cypress) /, 'it needs a browser'],
  [
    /^((npm|pnpm|yarn|cargo) audit|cargo deny|govulncheck|pip-audit)\b/,
    'its result depends on the day, not on the code',
  ],
  [/^(cargo|cross) .*(--target[ =]|-Z)|^cargo miri\b/, 'it needs another compiler'],
  [/^go test .*-fuzz\b|^go test(?=.* -run\b).* -bench\b/, 'it measures or fuzzes'],
  [/^(gh|codecov|coveralls|goveralls)( |$)/, 'it talks to a service'],
];

/** Why a command should not run unasked, if it should not. */
export function objectionTo(command: string): string | null {
  return OBJECTIONS.find(([pattern]) => pattern.test(command))?.[1] ?? null;
}

const REPORTING_FLAG =
  /^(--(reporters?|cov|cov-report|cov-config|junit-?xml|color|output-format|format|durations|tb|maxWorkers|timeout)|-(coverprofile|covermode|coverpkg|timeout|count|n|o|j))$/;
const CHANGES_NO_RESULT =
  /^(--(no-)?(colou?r|cov|report|junit|output|verbose|quiet|locked|frozen|ci$|run|cache|fail-fast|nocapture|durations|tb|maxWorkers|timeout|watch|passWithNoTests|show-diff|silent).*|-(v+|q|s|x|r[a-zA-Z]{1,2}|json|cover.*|timeout.*|count.*)|--|run|\.\/?|\.\/\.\.\.|(\.\/)?tests?\/?|discover|\$[@*].*)$/;

/** The arguments that decide what a tool checks, without those that say how it reports. */
export function significantArguments(args: string[]): string[] {
  const isValue = (index: number) => REPORTING_FLAG.test(args[index - 1] ?? '') && !args[index]?.startsWith('-');
  return args
    .filter((word, index) => !REPORTING_FLAG.test(word) && !isValue(index) && !CHANGES_NO_RESULT.test(word))
    .map((word) => (word === '--all' ? '--workspace' : word));
}
