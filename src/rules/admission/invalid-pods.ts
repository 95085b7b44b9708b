import { detailedContainers, type PodDetails } from '../../kube/pod/details.ts';
import { describeContainer } from '../../kube/pod/pod.ts';
import type { Workload } from '../../kube/workload/workload.ts';
import type { Problem } from '../problem.ts';

const MAX_LABEL_LENGTH = 63;
/** A hyphen, and a hash that mostly has ten letters. */
const REVISION_SUFFIX_LENGTH = 11;

/** What the API server accepts in a template and refuses in the Pod. */
export function* invalidPodProblems(workload: Workload, details: PodDetails | undefined): Iterable<Problem> {
  const { kind, name, type } = workload;
  const longest = MAX_LABEL_LENGTH - REVISION_SUFFIX_LENGTH;
  if (type.identity === 'ordinal' && type.revisionLabel !== undefined && name.length > longest) {
    yield {
      path: [],
      message: `the name of this ${kind} has ${name.length} characters, but its Pods are refused if their label ${type.revisionLabel} (the name plus up to ${REVISION_SUFFIX_LENGTH} characters) is longer than ${MAX_LABEL_LENGTH}`,
      remedy: `shorten the name to ${longest} characters`,
      basis: 'likely',
    };
  }
  for (const placed of detailedContainers(details)) {
    const { image = '' } = placed.container;
    if (image === image.trim()) continue;
    yield {
      path: [...placed.path, 'image'],
      message: `the image of ${describeContainer(placed)} starts or ends with whitespace, which a Pod may not have`,
      remedy: 'remove it',
      basis: 'likely',
    };
  }
}
