const LABEL = /^[a-z\d](?:[a-z\d-]*[a-z\d])?$/i;
const REGISTRY = /^(?:\[[a-f\d:]+\]|([^:]+))(?::\d+)?$/i;
const PATH_PART = /^[a-z\d]+(?:(?:[._]|__|-+)[a-z\d]+)*$/;
const TAG = /^\w[\w.-]{0,127}$/;
const DIGEST = /^sha(?:256:[a-f\d]{64}|384:[a-f\d]{96}|512:[a-f\d]{128})$/;
/** Above the sum of the longest registry, path, tag and digest. */
const LONGEST_IMAGE = 1024;

/** Why the kubelet cannot parse an image's name. */
export type ImageFault = 'length' | 'scheme' | 'digest' | 'empty-tag' | 'tag' | 'capitals' | 'repository';

function isRegistry(part: string): boolean {
  const [matched, host] = REGISTRY.exec(part) ?? [];
  return matched !== undefined && (host?.split('.').every((label) => LABEL.test(label)) ?? true);
}

function repositoryFault(repository: string): ImageFault | undefined {
  const [first = '', ...rest] = repository.split('/');
  const path = rest.length > 0 && isRegistry(first) ? rest : [first, ...rest];
  if (path.every((part) => PATH_PART.test(part))) return undefined;
  return path.every((part) => PATH_PART.test(part.toLowerCase())) ? 'capitals' : 'repository';
}

/** By the grammar of `[registry/]repository[:tag][@digest]`. */
export function imageFault(image: string): ImageFault | undefined {
  if (image.length > LONGEST_IMAGE) return 'length';
  if (image.includes('://')) return 'scheme';
  const [tagged = '', ...digests] = image.split('@');
  if (digests.length > 0 && !DIGEST.test(digests.join('@'))) return 'digest';
  const colon = tagged.indexOf(':', tagged.lastIndexOf('/') + 1);
  if (colon < 0) return repositoryFault(tagged);
  const tag = tagged.slice(colon + 1);
  if (tag === '') return 'empty-tag';
  return TAG.test(tag) ? repositoryFault(tagged.slice(0, colon)) : 'tag';
}
