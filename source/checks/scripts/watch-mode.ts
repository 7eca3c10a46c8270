// A program in watch mode never ends, so it cannot be a gate. Each test here takes one command, or a script of several.

const WATCHES =
  / --watch(All)?(=true)?(?![\w=-])|\b(nodemon|vitest (watch|dev)|cypress open|cargo watch)\b|\b(tsc|mocha|ava|vitest|rollup|webpack)\b.* -w\b/;
const IS_TOLD_TO_END = / --watch(All)?=false\b|(?<!\bnode) --run\b/;
const WATCHES_UNLESS_IN_CI = /\b(vitest(?! run)|(react-scripts|craco|react-app-rewired) test)\b/;

export function watches(script: string): boolean {
  return script.split(/[&|;]/).some((command) => WATCHES.test(command) && !IS_TOLD_TO_END.test(command));
}

/** These programs watch by default, and run once if `CI=true` is set. */
export function watchesUnlessInCi(script: string): boolean {
  return WATCHES_UNLESS_IN_CI.test(script);
}
