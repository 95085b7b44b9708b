import * as z from 'zod';
import { own, type StringMap } from '../../base/decode.ts';
import { fitsGlob } from '../../base/glob.ts';
import type { Container, Pod, PodSpec } from '../../kube/pod/pod.ts';
import { isInjectedTokenVolume, TOKEN_MOUNT_PATH } from '../../kube/pod/volumes.ts';

const VAULT_INJECT = 'vault.hashicorp.com/agent-inject';
export const VAULT_OWN_VOLUME = 'vault.hashicorp.com/agent-service-account-token-volume-name';
const BANK_VAULTS = 'vault.security.banzaicloud.io/';
const KUMA_INJECTION = 'kuma.io/sidecar-injection';
const KUMA_SIDECAR = 'kuma-sidecar';

const mark = z.string().regex(/^[^=\s]+(?:=.*)?$/, { error: 'expected a key, or key=value' });

export const injectorOption = z
  .strictObject({
    annotation: mark.optional(),
    label: mark.optional(),
    namespaceLabel: mark.optional(),
    container: z.string().min(1).optional(),
  })
  .refine((injector) => Object.keys(injector).length > 0, {
    error: 'matches nothing; give at least one of annotation, label, namespaceLabel, container',
  })
  .meta({ minProperties: 1 });

type Injector = z.output<typeof injectorOption>;

function someContainer(spec: PodSpec, holds: (container: Container) => boolean): boolean {
  return spec.containers.some(holds) || spec.initContainers.some(holds);
}

export function usesVaultAgent({ metadata: { annotations } }: Pod): boolean {
  return /^(?:1|t|true)$/i.test(own(annotations, VAULT_INJECT) ?? '') && !own(annotations, VAULT_OWN_VOLUME);
}

/** Its webhook needs no annotation: a reference in a variable is enough. */
function usesBankVaults({ metadata: { annotations }, spec }: Pod): boolean {
  if (own(annotations, `${BANK_VAULTS}mutate`) === 'skip') return false;
  for (const key in annotations) if (key.startsWith(BANK_VAULTS)) return true;
  return someContainer(spec, ({ tokenUse }) => tokenUse === 'vault-reference');
}

/** The Pod's label wins over its namespace's. Older versions of Kuma read an annotation too. */
function usesKuma({ metadata, spec }: Pod, namespaceLabels: StringMap): boolean {
  const isOn = (value = ''): boolean => value === 'enabled' || value === 'true' || value === 'yes';
  return (
    isOn(own(metadata.labels, KUMA_INJECTION) ?? own(namespaceLabels, KUMA_INJECTION)) ||
    isOn(own(metadata.annotations, KUMA_INJECTION)) ||
    someContainer(spec, ({ name }) => name === KUMA_SIDECAR)
  );
}

/** A container that mounts a volume of its own there means that one. */
function namesTokenFolder({ spec }: Pod): boolean {
  if (!someContainer(spec, ({ tokenUse }) => tokenUse === 'folder')) return false;
  const injected = spec.volumes.find(isInjectedTokenVolume)?.name;
  return someContainer(
    spec,
    ({ tokenUse, volumeMounts }) =>
      tokenUse === 'folder' &&
      !volumeMounts.some(({ name, mountPath }) => mountPath === TOKEN_MOUNT_PATH && name !== injected),
  );
}

function hasMark(map: StringMap, pattern: string | undefined): boolean {
  if (pattern === undefined) return true;
  const hasValue = pattern.includes('=');
  for (const key in map) if (fitsGlob(pattern, hasValue ? `${key}=${map[key]}` : key)) return true;
  return false;
}

function usesInjector({ metadata, spec }: Pod, namespaceLabels: StringMap, injector: Injector): boolean {
  const { annotation, label, namespaceLabel, container } = injector;
  return (
    hasMark(metadata.annotations, annotation) &&
    hasMark(metadata.labels, label) &&
    hasMark(namespaceLabels, namespaceLabel) &&
    (container === undefined || someContainer(spec, ({ name }) => fitsGlob(container, name)))
  );
}

/** Whether the Pod, or what a webhook injects into it, shows that it cannot work without the token. */
export function needsToken(pod: Pod, namespaceLabels: StringMap, injectors: readonly Injector[]): boolean {
  return (
    namesTokenFolder(pod) ||
    usesKuma(pod, namespaceLabels) ||
    usesBankVaults(pod) ||
    injectors.some((injector) => usesInjector(pod, namespaceLabels, injector))
  );
}
