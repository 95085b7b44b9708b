import { hash } from 'node:crypto';
import * as z from 'zod';
import { pod as decodePod, type PodSpec } from '../kube/pod/pod.ts';
import { RULES } from '../rules/index.ts';
import { NONE } from '../rules/options.ts';
import { MODES, type Mode, type Rule } from '../rules/rule.ts';
import { mergeLayers } from './layers.ts';
import { admitsNamespace, matches, type MatchTarget } from './match.ts';
import { missingDefaultsWarnings } from './missing-defaults.ts';
import { DEFAULT_CONTROLLERS, policySchema, type Exception, type Matchers, type PolicyDocument } from './schema.ts';

export interface RuleSetting {
  readonly rule: Rule;
  readonly mode: Exclude<Mode, 'off'>;
  readonly options: unknown;
}

/** The rules that are on, in the order of the index. */
export type Settings = readonly RuleSetting[];

const MAX_REMEMBERED_SETTINGS = 1024;
const DIGEST_LENGTH = 12;
const modeSchema = z.enum(MODES);

/** The schema of a quantity allows `none`, which here means that the value is not set. */
function withoutNone(value: object): unknown {
  return JSON.parse(
    JSON.stringify(value, (key, item: unknown) => (item === NONE && key !== 'name' ? undefined : item)),
  );
}

export class Policy {
  /** The same for two files that say the same. */
  readonly digest: string;
  readonly denyControllerPods: boolean;
  readonly warnOfAbsentObjects: boolean;
  readonly exceptions: readonly Exception[];
  /** The same policy without its `maxMode`, where that caps it. */
  readonly uncapped: Policy | undefined;
  readonly #document: PolicyDocument;
  readonly #controllers: ReadonlySet<string>;
  readonly #matchers: readonly Matchers[];
  readonly #injectors: readonly { readonly matchers: Matchers; readonly spec: PodSpec }[];
  /** By the overrides that match. */
  readonly #settings = new Map<string, Settings>();

  constructor(document: PolicyDocument) {
    const { apiVersion: _version, kind: _kind, ...content } = document;
    this.digest = hash('sha256', JSON.stringify(content)).slice(0, DIGEST_LENGTH);
    this.denyControllerPods = document.denyControllerPods;
    this.warnOfAbsentObjects = document.warnOfAbsentObjects ?? false;
    this.exceptions = document.exceptions;
    this.uncapped = document.maxMode === 'enforce' ? undefined : new Policy({ ...document, maxMode: 'enforce' });
    this.#document = document;
    this.#controllers = new Set([...document.controllers, ...document.extraControllers]);
    const { overrides, exceptions, injectedContainers = [] } = document;
    this.#matchers = [...overrides, ...exceptions, ...injectedContainers];
    this.#injectors = injectedContainers.map((one) => ({
      matchers: one,
      spec: decodePod({ spec: withoutNone(one) }).spec,
    }));
  }

  /** What the policy says but its author is unlikely to mean. */
  warnings(now: Date): string[] {
    return missingDefaultsWarnings(this.#document, (layers) => this.#settleAll(layers), now);
  }

  /** The same policy where it changes no Pod, as when the webhook is not called. */
  withoutPatches(): Policy {
    return new Policy({ ...this.#document, maxMode: 'audit' });
  }

  isController(username: string): boolean {
    return this.#controllers.has(username);
  }

  /** The rules that are in `enforce` by default or in some layer, whatever `maxMode` makes of that. */
  get enforcedRules(): Rule[] {
    const { rules, overrides } = this.#document;
    const layers = [rules, ...overrides.map((one) => one.rules)];
    return RULES.filter(({ id, defaultMode }) =>
      [defaultMode, ...layers.map((layer) => layer[id]?.['mode'])].includes('enforce'),
    );
  }

  /** Whether it lists a sender beyond the default ones, which may be the operator behind a Pod. */
  get listsOperators(): boolean {
    return [...this.#controllers].some((username) => !DEFAULT_CONTROLLERS.includes(username));
  }

  readsNamespaceLabels(namespace: string): boolean {
    return this.#matchers.some((one) => one.namespaceSelector && admitsNamespace(one, namespace));
  }

  /** Whether a Pod's settings there can depend on the workload that it was made from. */
  readsLineage(namespace: string): boolean {
    return this.#matchers.some((one) => (one.selector ?? one.kinds ?? one.names) && admitsNamespace(one, namespace));
  }

  settingsFor(target: MatchTarget): Settings {
    const { rules, overrides } = this.#document;
    let key = '';
    for (const override of overrides) key += matches(override, target) ? '1' : '0';
    let settings = this.#settings.get(key);
    if (settings === undefined) {
      const layers = [rules, ...overrides.filter((_, index) => key[index] === '1').map((one) => one.rules)];
      settings = this.#settleAll(layers);
      if (this.#settings.size >= MAX_REMEMBERED_SETTINGS) this.#settings.clear();
      this.#settings.set(key, settings);
    }
    return settings;
  }

  #settleAll(layers: readonly PolicyDocument['rules'][]): Settings {
    return RULES.flatMap((rule) => this.#settle(rule, layers));
  }

  #settle(rule: Rule, layers: readonly PolicyDocument['rules'][]): RuleSetting[] {
    const defaults = { mode: rule.defaultMode, ...rule.options.parse({}) };
    const written = layers.map((layer) => layer[rule.id]);
    const inEnforce = mergeLayers([defaults, ...written])['mode'] === 'enforce' ? rule.defaultsInEnforce : undefined;
    const { mode: wanted, ...options } = mergeLayers([defaults, inEnforce, ...written]);
    const mode = MODES[Math.max(MODES.indexOf(modeSchema.parse(wanted)), MODES.indexOf(this.#document.maxMode))];
    return mode === undefined || mode === 'off' ? [] : [{ rule, mode, options: rule.options.parse(options) }];
  }

  /** The containers that the policy says are added to the Pods of a workload, by each injector. */
  injectedInto(target: MatchTarget): PodSpec[] {
    return this.#injectors.filter(({ matchers }) => matches(matchers, target)).map(({ spec }) => spec);
  }

  exceptionFor(ruleId: string, target: MatchTarget, now: Date): Exception | undefined {
    return this.exceptions.find(
      (exception) =>
        exception.rules.includes(ruleId) &&
        (exception.expires === undefined || now.getTime() < Date.parse(exception.expires)) &&
        matches(exception, target),
    );
  }
}

export function compilePolicy(document: PolicyDocument): Policy {
  return new Policy(document);
}

export function defaultPolicy(): Policy {
  return compilePolicy(policySchema.parse({}));
}
