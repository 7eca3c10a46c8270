// What would go wrong only at the push or after it, found out before any turn is paid for.

import { providerSettings } from '../../config/providers.ts';
import { routesOf } from '../../config/resolve-route.ts';
import type { Config } from '../../config/schema.ts';
import { UsageError } from '../../errors.ts';
import type { TokenLimit } from '../../forge/forge.ts';
import type { Feature } from '../../model/board.ts';
import { PERSONAS } from '../../model/replies.ts';
import { nameSome } from '../../text/quantities.ts';
import { GRANT_WORKFLOW_RIGHT } from '../../workspace/remote.ts';
import type { Connection } from './connection.ts';

const ABOUT_WORKFLOWS = /\.github\/workflows|GitHub Actions|\bCI\b|\bworkflow file/;
const OVER_SSH = /^(ssh:|git\+ssh:|[^/]+:(?!\/\/))/;

/** `asksFirst` says that the user will see where the first push goes, or has seen it. */
export async function refuseHopeless(config: Config, connection: Connection, asksFirst: boolean): Promise<void> {
  const { access, remote } = connection;
  const { repository, base, fork } = access;
  refuseSharedToken(config, connection);
  // A company's fork looks just like a contributor's, and its work may not be meant for the parent.
  if (fork && !config.forge.repository && !asksFirst)
    throw new UsageError(
      `${fork.repository} is a fork of ${repository}, and an unattended run cannot ask which of them is meant. ` +
        `Set forge.repository to ${fork.repository} to stay there, or to ${repository} to build its issues and propose to it.`,
    );
  if (config.forge.base && !(await remote.hasBase()))
    throw new UsageError(`forge.base names ${base}, and ${repository} has no such branch.`);
}

function refuseSharedToken(config: Config, { token }: Connection): void {
  for (const { provider } of PERSONAS.flatMap((persona) => routesOf(config, persona))) {
    const variable = providerSettings(config, provider).token_env;
    if (variable && token.variables.includes(variable))
      throw new UsageError(
        `The provider ${provider} takes ${variable}, which no agent gets in a run with pull requests. Give it a token of its own, under another name.`,
      );
  }
}

/** Git may push with other credentials, and Lucy may leave the workflows alone, so these only warn. */
export function describeLimits(limits: TokenLimit[], { remote }: Connection, features: Feature[]): string[] {
  const onWorkflows = features
    .filter(({ title, description, criteria }) => ABOUT_WORKFLOWS.test([title, description, ...criteria].join('\n')))
    .map(({ id }) => id);
  const warnings: Record<TokenLimit, string | false> = {
    reads_no_logs:
      'The token cannot read "Actions", so Lucy will not get the log of a red job. Give it that permission.',
    edits_no_workflows:
      onWorkflows.length > 0 &&
      !OVER_SSH.test(remote.address) &&
      `The token may not push a change to .github/workflows, which ${nameSome(onWorkflows)} may need. ${GRANT_WORKFLOW_RIGHT}`,
  };
  return limits.flatMap((limit) => warnings[limit] || []);
}
