import { EMPTY_LIST } from '../../base/decode.ts';
import type { Path } from '../../base/path.ts';
import { detailedContainers, type DataSource, type DataSources, type PodDetails } from './details.ts';

/** A ConfigMap or a Secret without which a Pod does not start. */
export interface DataReference {
  readonly kind: 'ConfigMap' | 'Secret';
  readonly name: string;
  readonly keys: readonly string[];
  /** From the Pod's root. */
  readonly path: Path;
  /** Such as `container "app"` or `volume "config"`. */
  readonly user: string;
}

/** Those marked `optional` are left out, as are volumes that nothing mounts, which the kubelet does not set up. */
export function dataReferences(details: PodDetails): DataReference[] {
  const found: DataReference[] = [];
  const mounted = new Set<string>();
  const add = (kind: DataReference['kind'], source: DataSource | undefined, user: string, path: Path): void => {
    const name = source?.secretName ?? source?.name;
    if (source === undefined || source.optional || !name) return;
    const keys = source.key === undefined ? source.items.map(({ key }) => key) : [source.key];
    found.push({ kind, name, keys, path, user });
  };
  const addBoth = ({ configMap, secret }: DataSources, user: string, path: Path): void => {
    add('ConfigMap', configMap, user, [...path, 'configMap']);
    add('Secret', secret, user, [...path, 'secret']);
  };
  for (const { container, role, path } of detailedContainers(details)) {
    const user = `${role} "${container.name}"`;
    container.envFrom.forEach(({ configMapRef, secretRef }, index) => {
      add('ConfigMap', configMapRef, user, [...path, 'envFrom', index, 'configMapRef']);
      add('Secret', secretRef, user, [...path, 'envFrom', index, 'secretRef']);
    });
    container.env.forEach(({ valueFrom }, index) => {
      if (valueFrom === undefined) return;
      add('ConfigMap', valueFrom.configMapKeyRef, user, [...path, 'env', index, 'valueFrom', 'configMapKeyRef']);
      add('Secret', valueFrom.secretKeyRef, user, [...path, 'env', index, 'valueFrom', 'secretKeyRef']);
    });
    for (const { name } of container.volumeMounts) mounted.add(name);
  }
  details.volumes.forEach((volume, index) => {
    if (!mounted.has(volume.name)) return;
    const user = `volume "${volume.name}"`;
    addBoth(volume, user, ['spec', 'volumes', index]);
    volume.projected?.sources.forEach((source, position) => {
      addBoth(source, user, ['spec', 'volumes', index, 'projected', 'sources', position]);
    });
  });
  return found;
}

/** The ConfigMap keys that a Pod cannot start without, each as `name/key`. */
export function configKeysOf(details: PodDetails): readonly string[] {
  const wanted = dataReferences(details).flatMap(({ kind, name, keys }) =>
    // Joining makes one flat string, which is smaller to keep than a concatenation.
    kind === 'ConfigMap' ? keys.map((key) => [name, key].join('/')) : [],
  );
  return wanted.length === 0 ? EMPTY_LIST : [...new Set(wanted)];
}
