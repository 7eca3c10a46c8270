import { z } from 'zod';
import { answerOf, type Cli } from '../cli/ask-cli.ts';
import { maybe } from '../cli/json.ts';
import { INITIALIZE } from './launch.ts';
import { requirements } from './protocol.ts';

const answer = z.object({ id: z.literal(2), result: maybe(z.object({ requirements: maybe(requirements) })) });

export async function codexRestrictions(cli: Cli): Promise<string[]> {
  const lines = [{ id: 1, ...INITIALIZE }, { method: 'initialized' }, { id: 2, method: 'configRequirements/read' }];
  const required = (await answerOf(cli, ['app-server'], lines, answer))?.result?.requirements;
  return [
    required?.allowedSandboxModes?.includes('workspace-write') === false &&
      "An administrator's requirements allow no workspace-write sandbox, so it cannot edit.",
    required?.allowedApprovalPolicies?.includes('never') === false &&
      "An administrator's requirements want a person to approve some commands.",
  ].filter((line) => typeof line === 'string');
}
