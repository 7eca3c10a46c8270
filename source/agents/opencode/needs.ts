import type { Cli } from '../cli/ask-cli.ts';
import type { AgentNeeds, Service } from '../cli/needs.ts';
import { opencodeSettings } from './settings.ts';
import { chosenVendors } from './vendors.ts';

/** These match a vendor's name, and also the package of a provider that the user has defined. */
const SERVICES: [RegExp, Service][] = [
  [/amazon-bedrock/, 'aws'],
  [/google-vertex/, 'google'],
  [/azure/, 'azure'],
  [/github-(copilot|models)/, 'github'],
  [/gitlab/, 'gitlab'],
  [/cloudflare/, 'cloudflare'],
];

export function opencodeNeeds(cli: Cli): AgentNeeds {
  const [vendors, layers] = [chosenVendors(cli), opencodeSettings(cli)];
  const defined = layers.flatMap(({ provider }) => vendors.map((vendor) => provider?.[vendor]));
  const names = [...vendors, ...defined.flatMap((provider) => provider?.npm ?? [])];
  return {
    services: SERVICES.flatMap(([name, service]) => (names.some((one) => name.test(one)) ? [service] : [])),
    variables: [...JSON.stringify(defined).matchAll(/\{env:(\w+)\}/g)].flatMap(([, name]) => name ?? []),
  };
}
