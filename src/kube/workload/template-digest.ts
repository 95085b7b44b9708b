import { hash } from 'node:crypto';
import { isJsonObject, own, valueAt, type JsonObject } from '../../base/decode.ts';
import { countSteps } from '../../base/steps.ts';
import { parseQuantity } from '../core/quantity.ts';

/** No field of a Pod goes as deep, and one that Kubernetes does not know must not make a template unreadable. */
const MAX_DEPTH = 64;

/** Values that the API server fills into a template, or leaves out of it, by field name. */
const DEFAULT_VALUES: ReadonlyMap<string, unknown> = new Map(
  Object.entries({
    apiVersion: 'v1',
    defaultMode: 420,
    divisor: '0',
    dnsPolicy: 'ClusterFirst',
    failureThreshold: 3,
    hostIPC: false,
    hostNetwork: false,
    hostPID: false,
    initialDelaySeconds: 0,
    periodSeconds: 10,
    protocol: 'TCP',
    readOnly: false,
    schedulerName: 'default-scheduler',
    scheme: 'HTTP',
    stdin: false,
    successThreshold: 1,
    terminationGracePeriodSeconds: 30,
    terminationMessagePath: '/dev/termination-log',
    terminationMessagePolicy: 'File',
    timeoutSeconds: 1,
    tty: false,
    volumeMode: 'Filesystem',
  }),
);

/** The same, for fields whose default holds under one parent only. */
const DEFAULT_VALUES_UNDER: ReadonlyMap<string, JsonObject> = new Map([
  ['spec', { restartPolicy: 'Always' }],
  ['httpGet', { path: '/' }],
  ['serviceAccountToken', { expirationSeconds: 3600 }],
]);

const FREE_MAPS: ReadonlySet<string> = new Set(['labels', 'annotations', 'nodeSelector', 'matchLabels']);
const QUANTITY_MAPS: ReadonlySet<string> = new Set(['requests', 'limits', 'overhead']);
const MEANINGFUL_WHEN_EMPTY: ReadonlySet<string> = new Set(['labelSelector', 'namespaceSelector']);

function defaultPullPolicy(image: unknown): string {
  const lastPart = typeof image === 'string' ? image.slice(image.lastIndexOf('/') + 1) : '';
  const digestAt = lastPart.indexOf('@');
  const tagged = digestAt < 0 ? lastPart : lastPart.slice(0, digestAt);
  return tagged.endsWith(':latest') || (!tagged.includes(':') && digestAt < 0) ? 'Always' : 'IfNotPresent';
}

/** `defaults` are those that hold only under this object's name. */
function isDefault(object: JsonObject, defaults: JsonObject | undefined, key: string, value: unknown): boolean {
  // The first changes no Pod, and a ControllerRevision holds its template as a patch.
  if (key === 'managedFields' || key === '$patch') return true;
  if (typeof value === 'object') return false;
  if (key === 'imagePullPolicy') return value === defaultPullPolicy(object['image']);
  return value === '' || value === ((defaults && own(defaults, key)) ?? DEFAULT_VALUES.get(key));
}

/** Its length tells where a text ends, which is cheaper than escaping it. */
function delimited(text: string): string {
  return `${text.length}'${text}`;
}

/** Empty for what the API server treats as absent. */
function canonical(value: unknown, key: string, parent: string, depth: number): string {
  if (depth > MAX_DEPTH || value === null || value === undefined) return '';
  if (Array.isArray(value)) {
    return value.length === 0 ? '' : `[${value.map((item) => canonical(item, key, parent, depth + 1)).join(',')}]`;
  }
  if (isJsonObject(value)) {
    const fields = canonicalFields(value, key, depth);
    const counts = fields !== '' || MEANINGFUL_WHEN_EMPTY.has(key) || (key === 'resources' && parent === 'spec');
    return counts ? `{${fields}}` : '';
  }
  const isQuantity = QUANTITY_MAPS.has(parent) || key === 'sizeLimit';
  if (typeof value !== 'string' && typeof value !== 'number') return JSON.stringify(value);
  const amount = isQuantity ? parseQuantity(String(value)) : undefined;
  return typeof value === 'string' && amount === undefined ? delimited(value) : String(amount ?? value);
}

/** The API server takes the old field's value where the new one is empty, and then makes the two equal. */
function withAccountName(spec: JsonObject): JsonObject {
  const { serviceAccount, serviceAccountName } = spec;
  if (serviceAccount === undefined) return spec;
  return { ...spec, serviceAccount: undefined, serviceAccountName: serviceAccountName || serviceAccount };
}

function canonicalFields(object: JsonObject, name: string, depth: number): string {
  const fields = name === 'spec' ? withAccountName(object) : object;
  const [isFree, defaults] = [FREE_MAPS.has(name), DEFAULT_VALUES_UNDER.get(name)];
  const keys: string[] = [];
  for (const key in fields) {
    countSteps();
    if (isFree || !isDefault(fields, defaults, key, fields[key])) keys.push(key);
  }
  let written = '';
  for (const key of keys.length > 1 ? keys.toSorted() : keys) {
    const text = canonical(fields[key], key, name, depth + 1);
    if (text !== '') written += `${delimited(key)}${text},`;
  }
  return written;
}

function withoutLabels(template: unknown, keys: readonly string[]): unknown {
  const metadata = valueAt(template, ['metadata']);
  if (!isJsonObject(template) || !isJsonObject(metadata) || !isJsonObject(metadata['labels'])) return template;
  const { labels } = metadata;
  if (!keys.some((key) => Object.hasOwn(labels, key))) return template;
  const kept = Object.entries(labels).filter(([key]) => !keys.includes(key));
  return { ...template, metadata: { ...metadata, labels: Object.fromEntries(kept) } };
}

/**
 * Tells a changed template from the same one with other spellings, or with the API server's defaults filled in.
 * The template's own labels of the names in `ignoredLabels` do not count.
 */
export function templateDigest(template: unknown, ignoredLabels: readonly string[] = []): string {
  return hash('sha1', canonical(withoutLabels(template, ignoredLabels), 'template', '', 0), 'base64');
}
