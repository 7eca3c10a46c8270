// With no model, OpenCode takes any vendor that it finds a key for, and otherwise a free one that needs no key.

import { join } from 'node:path';
import { z } from 'zod';
import { VENDOR_CREDENTIALS } from '../../config/credentials.ts';
import { agentFoldersOf } from '../../sandbox/agent-files.ts';
import type { Cli } from '../cli/ask-cli.ts';
import { listOf, parseLine, parseObject } from '../cli/json.ts';
import type { AgentNeeds, Service } from '../cli/needs.ts';
import { optionValues, settingsTextOf } from '../cli/settings-files.ts';
import { opencodeSettings } from './settings.ts';

export const NO_VENDOR =
  'OpenCode has no model, and its logins and keys name no single vendor, so it would choose one for you. ' +
  'Give its route a `model`, such as anthropic/claude-sonnet-4-5, or set one in your OpenCode config.';

const recentModels = z.object({ recent: listOf(z.object({ providerID: z.string() })) });

/** The vendors that the user chose for this route, by the clearest sign that there is. Empty if they chose none. */
export function chosenVendors(cli: Cli): string[] {
  const { route, env } = cli;
  const layers = opencodeSettings(cli);
  const named = [route.model, ...optionValues(route.args, '--model'), ...optionValues(route.args, '-m')];
  const model = named.find(Boolean) ?? layers.findLast((layer) => layer.model)?.model;
  const ofModel = model?.replace(/\{env:(\w+)\}/, (_all, name) => env[name] ?? '').split('/')[0];

  const { opencodeData: data, opencodeState: state } = agentFoldersOf(env);
  const enabled = layers.findLast((layer) => layer.enabled_providers)?.enabled_providers;
  const disabled = layers.findLast((layer) => layer.disabled_providers)?.disabled_providers;
  const isAllowed = (vendor: string) => (enabled?.includes(vendor) ?? true) && !disabled?.includes(vendor);
  const recent = parseLine(recentModels, settingsTextOf(join(state, 'model.json')))?.recent ?? [];
  const keyed = [...VENDOR_CREDENTIALS]
    .flatMap(([vendor, names]) => (names.some((name) => env[name]) ? [vendor] : []))
    .filter(isAllowed);
  if (ofModel) return [ofModel].filter(isAllowed);
  const signs = [
    recent.slice(0, 1).map(({ providerID }) => providerID),
    layers.flatMap(({ provider }) => Object.keys(provider ?? {})),
    Object.keys(parseObject(env.OPENCODE_AUTH_CONTENT || settingsTextOf(join(data, 'auth.json'))) ?? {}),
    keyed.length === 1 ? keyed : [],
    enabled ?? [],
  ];
  return signs.map((vendors) => [...new Set(vendors)].filter(isAllowed)).find((vendors) => vendors.length > 0) ?? [];
}

/** The environment less other vendors' keys. A key stays if the route or the user's config names it. */
export function withKeysOf(vendors: string[], cli: Cli): Cli['env'] {
  const own = [cli.route.tokenEnv, ...vendors.flatMap((vendor) => VENDOR_CREDENTIALS.get(vendor) ?? [])];
  const layers = opencodeSettings(cli);
  const unused = [...VENDOR_CREDENTIALS.values()]
    .flat()
    .filter((name) => !own.includes(name) && !layers.some(({ text }) => text.includes(name)));
  return Object.fromEntries(Object.entries(cli.env).filter(([name]) => !unused.includes(name)));
}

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
