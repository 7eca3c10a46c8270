// Import this lazily, since the scanner's rules take time to load.

import { lintSource } from '@secretlint/core';
import { secretLintProfiler } from '@secretlint/profiler';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { isPlaceholder } from './placeholders.ts';

// The profiler would keep a record of every rule on every file for as long as the runner lives.
secretLintProfiler.setEnabled(false);

const RULE_PREFIX = '@secretlint/secretlint-rule-';
const RULES = rules
  // An agent must not be able to excuse its own line with a `secretlint-disable` comment.
  .filter(({ meta }) => meta.id !== `${RULE_PREFIX}filter-comments`)
  .map((rule) => ({ id: rule.meta.id, rule, options: { enableIDScanRule: true }, allowMessageIds: ['AWSAccountID'] }));

const LOGIN = /:\/\/[^\s/:@]*:([^\s/@]+)@([\w.-]*)/;
/** This machine, or a container's name. */
const LOCAL_HOST = /^([\w-]*|127\.[\d.]+|0\.0\.0\.0|host\.docker\.internal)$/;
const SHORT_WORD = /^[a-z]{1,7}$/i;
/** AWS gives these to roles, users and policies. */
const AWS_NAME = /^(AGPA|AIDA|AROA|AIPA|ANPA|ANVA)[A-Z0-9]{16}$/;

export interface Recognised {
  value: string;
  /** The name of the rule, such as `github`. */
  rule: string;
}

/** The tokens, keys and passwords that secretlint knows by their form. Some rules apply only to a file such as `.npmrc`. */
export async function recogniseSecrets(content: string, filePath = 'text'): Promise<Recognised[]> {
  const { messages } = await lintSource({
    source: { content, filePath, contentType: 'text' },
    options: { config: { rules: RULES }, noPhysicFilePath: true },
  });
  return messages.flatMap(({ ruleId, range, data = {} }) => {
    // Some rules give a range that starts at the variable's name, but every rule quotes what it found.
    const quoted = Object.values(data).filter((text): text is string => typeof text === 'string');
    const [found = content.slice(...range)] = quoted
      .filter((text) => content.includes(text))
      .sort((one, other) => other.length - one.length);
    const [, value = found, host] = LOGIN.exec(found) ?? [];
    const isSampleLogin = host !== undefined && (LOCAL_HOST.test(host) || SHORT_WORD.test(value));
    const isHarmless = isSampleLogin || isPlaceholder(value) || AWS_NAME.test(value);
    return isHarmless ? [] : [{ value, rule: ruleId.replace(RULE_PREFIX, '') }];
  });
}
