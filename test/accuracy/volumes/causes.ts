export const PROVISIONER_REFUSES = 'the provisioner refuses a selector';

/** What the scheduler says of a Pod, and what a warning that names the same cause says. */
const CAUSES: [scheduler: RegExp, warning: RegExp][] = [
  [
    /unbound immediate PersistentVolumeClaims|available persistent volumes to bind/,
    /will stay Pending|short of volumes/,
  ],
  [
    /available persistent volumes to bind/,
    /needs (?:one of|PersistentVolume|the allowedTopologies)|need one Node with/,
  ],
  [
    /PersistentVolume's node affinity|volume node affinity/,
    /\(node affinity|allowedTopologies|needs? one |within reach/,
  ],
  [/no available volume zone/, /label topology|needs? one |within reach/],
  [new RegExp(PROVISIONER_REFUSES), /claim with a selector/],
  [/ReadWriteOncePod/, /ReadWriteOncePod/],
];

/** A refusal that has nothing to do with volumes is for the scheduling rules to foretell. */
export function namesCause(warning: string, refusal: string) {
  const given = CAUSES.filter(([scheduler]) => scheduler.test(refusal));
  return given.length === 0
    ? /no Node can run|replicas can be scheduled/.test(warning)
    : given.some(([, said]) => said.test(warning));
}
