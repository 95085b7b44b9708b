import type { Path } from '../../base/path.ts';
import { formatQuantity } from '../../kube/core/quantity.ts';
import type { LabelSelector } from '../../kube/core/selector.ts';
import { HOSTNAME_LABEL } from '../../kube/objects/node.ts';
import type { Mismatch, Reason, Rejection, UnmetRequirement } from '../../simulate/scheduler/reasons.ts';
import { allOf, fails, has, is, lacks, would, type Predicate } from './predicate.ts';
import { describeTaint, remedyForTaints } from './taints.ts';

/** A reason of the scheduler's, in words. */
export interface Cause {
  /** Follows a number of Nodes. */
  readonly text: Predicate;
  /** From the Pod's root. */
  readonly path: Path;
  readonly remedy?: string | undefined;
  readonly lacking?: string;
  /** A selector of Pods that matches none at all. */
  readonly unmatched?: LabelSelector | undefined;
  /** How far the Node got through the filters. The nearest miss is told first. */
  readonly nearness: number;
}

const NEARNESS = { unselected: 0, barred: 1, small: 2, full: 3, constrained: 4 } as const;
const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const AFFINITY = ['spec', 'affinity', 'podAffinity'];
const SPREAD = ['spec', 'topologySpreadConstraints'];
const PREFER_AFFINITY = 'make the Pod affinity preferred';

function describeSelector({ matchLabels = {}, matchExpressions = [] }: LabelSelector = {}): string {
  const parts = [
    ...Object.entries(matchLabels).map((pair) => pair.join('=')),
    ...matchExpressions.map(({ key, operator, values = [] }) => `${key} ${operator} ${values.join('|')}`.trim()),
  ];
  return parts.join(',') || 'any labels';
}

function inDomain(topologyKey: string): string {
  return topologyKey === HOSTNAME_LABEL ? '' : ` in the same ${topologyKey}`;
}

function describeUnmet(unmet: UnmetRequirement): Predicate {
  if (unmet.of === 'empty-term') return fails('an empty affinity term');
  const { key, operator, values = [] } = unmet.requirement;
  if (unmet.of === 'name')
    return operator === 'In' ? is(`not named "${values.join()}"`) : has(`the excluded name "${values.join()}"`);
  if (operator === 'Gt' || operator === 'Lt')
    return lacks(`a label ${key} ${operator === 'Gt' ? 'above' : 'below'} ${values.join()}`);
  const label = values.length > 0 ? `${key}=${values.join('|')}` : key;
  return operator === 'NotIn' || operator === 'DoesNotExist'
    ? has(`the excluded label ${label}`)
    : lacks(`the label ${label}`);
}

function unselected(mismatch: Mismatch): Cause {
  const nearness = NEARNESS.unselected;
  if (mismatch.by === 'nodeSelector') {
    const { key, value } = mismatch;
    return {
      text: lacks(`the label ${key}=${value}`),
      path: ['spec', 'nodeSelector', key],
      remedy: 'correct the nodeSelector',
      nearness,
    };
  }
  const text =
    mismatch.terms.length > 0 ? allOf(mismatch.terms.map(describeUnmet)) : fails('a node affinity without terms');
  return { text, path: ['spec', 'affinity', 'nodeAffinity'], remedy: 'correct the node affinity', nearness };
}

/** A cure is offered only for a Node that the Pod selects. */
function barred(text: Predicate, remedy: string | undefined, mismatch: Mismatch | undefined): Cause {
  if (mismatch === undefined) {
    return { text, path: ['spec', 'tolerations'], remedy, nearness: remedy ? NEARNESS.barred : NEARNESS.unselected };
  }
  const further = unselected(mismatch);
  return { ...further, text: allOf([text, further.text]) };
}

function insufficient({ resource, requested, measure, most }: Extract<Reason, { code: 'insufficient' }>): Cause {
  const best = most > 0n ? `at most ${formatQuantity(most, resource)}` : 'no';
  const room = measure === 'allocatable' ? `allocatable ${resource}` : `${resource} left to request`;
  return {
    text: has(`${best} ${room} (${formatQuantity(requested, resource)} needed)`),
    path: ['spec', 'containers', 0, 'resources', 'requests'],
    lacking: resource,
    remedy: most > 0n ? `lower the Pod's ${resource} request` : undefined,
    nearness: measure === 'allocatable' ? NEARNESS.small : NEARNESS.full,
  };
}

function constrained(text: Predicate, path: Path, remedy: string): Cause {
  return { text, path, remedy, nearness: NEARNESS.constrained };
}

function skewed(reason: Extract<Reason, { code: 'max-skew' }>): Cause {
  const { index, topologyKey, maxSkew, minDomains, domains } = reason;
  const [text, path] = [`exceed maxSkew ${maxSkew} over ${topologyKey}`, [...SPREAD, index]];
  if (domains < minDomains)
    return constrained(would(`${text} (minDomains is ${minDomains}, with ${domains} found)`), path, 'lower minDomains');
  const remedy =
    reason.toleratedDomains < domains ? 'set nodeTaintsPolicy: Honor' : 'set whenUnsatisfiable: ScheduleAnyway';
  return constrained(would(text), path, remedy);
}

/** For a Pod of this namespace. */
export function causeOf({ reason, example }: Rejection, namespace: string): Cause {
  switch (reason.code) {
    case 'unselected':
      return unselected(reason.mismatch);
    case 'cordoned':
      return barred(is('cordoned'), `uncordon Node "${example}"`, reason.mismatch);
    case 'taint':
      return barred(
        has(`the taint ${describeTaint(reason.taints[0])}`),
        remedyForTaints(reason.taints),
        reason.mismatch,
      );
    case 'too-many-pods':
      return { text: has('the maximum number of Pods'), path: ['spec'], nearness: NEARNESS.full };
    case 'insufficient':
      return insufficient(reason);
    case 'host-port':
      return constrained(
        has(`host port ${reason.port.port}/${reason.port.protocol} in use`),
        ['spec', 'containers'],
        'use a Service in place of the host port',
      );
    case 'anti-affinity':
      return constrained(
        is(
          `ruled out by anti-affinity to ${describeSelector(reason.term.labelSelector)}${inDomain(reason.term.topologyKey)}`,
        ),
        ['spec', 'affinity', 'podAntiAffinity', REQUIRED, reason.index],
        'make the anti-affinity preferred',
      );
    case 'existing-anti-affinity': {
      // Whoever reads the warning may not be allowed to see the Pods of another namespace.
      const pods =
        reason.example.namespace === namespace ? `Pods such as "${reason.example.name}"` : "another namespace's Pods";
      return constrained(
        is(`ruled out by the anti-affinity of ${pods}${inDomain(reason.topologyKey)}`),
        ['metadata', 'labels'],
        'change the labels that it selects',
      );
    }
    case 'pod-affinity': {
      const { term, index, matchesNoPod } = reason;
      const text = has(`no Pod with ${describeSelector(term.labelSelector)}${inDomain(term.topologyKey)}`);
      const cause = constrained(text, [...AFFINITY, REQUIRED, index], PREFER_AFFINITY);
      return matchesNoPod ? { ...cause, remedy: 'correct the Pod affinity', unmatched: term.labelSelector } : cause;
    }
    case 'other-domain':
      return constrained(is(`outside the first Pod's ${reason.topologyKeys.join(' and ')}`), AFFINITY, PREFER_AFFINITY);
    case 'no-topology-label': {
      const path = reason.of === 'spread' ? [...SPREAD, reason.index] : [...AFFINITY, REQUIRED, reason.index];
      return constrained(lacks(`the label ${reason.topologyKey}`), path, 'correct the topologyKey');
    }
    case 'max-skew':
      return skewed(reason);
  }
}
