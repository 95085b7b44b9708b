quota: &quota { apiVersion: v1, kind: ResourceQuota, metadata: { name: small } }
onePod: &onePod { <<: *quota, spec: { hard: { pods: 1 } }, status: { used: { pods: 1 } } }
fourPods: &fourPods { <<: *quota, spec: { hard: { pods: 4 } }, status: { used: { pods: 4 } } }
web: &web { apiVersion: apps/v1, kind: Deployment, metadata: { name: web } }
db: &db { apiVersion: apps/v1, kind: StatefulSet, metadata: { name: db } }
first: &first { spec: { containers: [{ name: app, image: 'app:1' }] } }
second: &second { spec: { containers: [{ name: app, image: 'app:2' }] } }
larger: &larger { spec: { containers: [{ name: app, resources: { requests: { cpu: 150m } } }] } }
one: &one { <<: *web, spec: { template: *first } }
three: &three { <<: *web, spec: { replicas: 3, template: *first } }
four: &four { <<: *web, spec: { replicas: 4, template: *first } }
cases:
  - name: one replica in a quota of one Pod
    state: [*onePod, *one]
    object: { <<: *web, spec: { template: *second } }
    findings:
      - 'deny: the rollout will never finish: old and new Pods together need room for 2 pods, but ResourceQuota "small" has 1 for this Deployment; set maxUnavailable to 1, use the Recreate strategy, or raise the quota by 1 and apply the ResourceQuota first'
  - name: the same with Recreate
    state: [*onePod, *one]
    object: { <<: *web, spec: { template: *second, strategy: { type: Recreate } } }
    findings: []
  - name: the same with one Pod unavailable
    state: [*onePod, *one]
    object: { <<: *web, spec: { template: *second, strategy: { rollingUpdate: { maxUnavailable: 1 } } } }
    findings:
      - 'warn: the rollout may stall for minutes: with surge and terminating Pods it needs room for 2 pods, but ResourceQuota "small" has 1 for this Deployment; use the Recreate strategy, or raise the quota by 1'
  - name: four replicas in a quota of four can get on
    state: [*fourPods, *four]
    object: { <<: *web, spec: { replicas: 4, template: *second } }
    findings:
      - 'warn: the rollout may stall for minutes: with surge and terminating Pods it needs room for 7 pods, but ResourceQuota "small" has 4 for this Deployment; use the Recreate strategy, or raise the quota by 3'
  - name: even without surge, terminating Pods hold the quota
    state: [*fourPods, *four]
    object: { <<: *web, spec: { replicas: 4, template: *second, strategy: { rollingUpdate: { maxSurge: 0 } } } }
    findings:
      - 'warn: the rollout may stall for minutes: with surge and terminating Pods it needs room for 5 pods, but ResourceQuota "small" has 4 for this Deployment; use the Recreate strategy, or raise the quota by 1'
  - name: larger Pods stick at the last step
    state: [{ <<: *quota, spec: { hard: { cpu: 500m } }, status: { used: { cpu: 300m } } }, *three]
    object: { <<: *web, spec: { replicas: 3, template: *larger } }
    findings:
      - 'deny: the rollout will never finish: old and new Pods together need 550m of cpu, but ResourceQuota "small" has 500m for this Deployment; set maxUnavailable to 1, use the Recreate strategy, or raise the quota by 50m and apply the ResourceQuota first'
  - name: room for both generations
    state: [{ <<: *quota, spec: { hard: { cpu: 750m } }, status: { used: { cpu: 300m } } }, *three]
    object: { <<: *web, spec: { replicas: 3, template: *larger } }
    findings: []
  - name: a StatefulSet replaces its Pods in place
    state: [*onePod, { <<: *db, spec: { template: *first } }]
    object: { <<: *db, spec: { template: *second } }
    findings: []
  - name: a new Deployment that fills the quota
    state: [{ <<: *quota, spec: { hard: { pods: 3 } } }]
    object: *three
    findings:
      - 'warn: its next rollout will never start: 3 Pods plus one surge Pod need room for 4 pods, but ResourceQuota "small" has 3 free; use the Recreate strategy, or raise the quota by 1'
  - name: a Job will have ended before the next rollout
    state:
      - { <<: *quota, spec: { hard: { pods: 4 } } }
      - apiVersion: v1
        kind: Pod
        metadata: { name: migrate-1, ownerReferences: [{ kind: Job, name: migrate, controller: true }] }
        spec: { restartPolicy: Never, containers: [{ name: app, image: 'app:1' }] }
    object: *three
    findings: []
  - name: a re-apply is no rollout, whatever others have added to the template
    state:
      - *onePod
      - <<: *web
        metadata:
          name: web
          annotations:
            kubectl.kubernetes.io/last-applied-configuration: '{"spec":{"template":{"spec":{"containers":[{"name":"app","image":"app:1"}]}}}}'
        spec: { template: { <<: *first, metadata: { annotations: { reloaded: today } } } }
    object: *one
    findings: []
  - name: nor does applying undo a strategy that someone has patched in
    state:
      - *onePod
      - <<: *web
        metadata: { name: web, annotations: { kubectl.kubernetes.io/last-applied-configuration: '{"spec":{}}' } }
        spec: { strategy: { type: Recreate }, template: *first }
    object: { <<: *web, spec: { template: *second } }
    findings: []
  - name: the repair of a Deployment that never got a Pod
    state:
      - { <<: *quota, spec: { hard: { cpu: 1 } }, status: { used: { cpu: 0 } } }
      - <<: *web
        spec: { replicas: 3, template: { spec: { containers: [{ name: app, resources: { requests: { cpu: 2 } } }] } } }
        status: { observedGeneration: 1, unavailableReplicas: 3 }
    object: *three
    findings: []
  - name: a Deployment that is created again while the Pods of the deleted one are there
    state:
      - *onePod
      - &firstSet
        apiVersion: apps/v1
        kind: ReplicaSet
        metadata: { name: web-1, ownerReferences: &ofWeb [{ kind: Deployment, name: web, controller: true }] }
        spec: { template: *first }
      - &firstPod
        <<: *first
        apiVersion: v1
        kind: Pod
        metadata: { name: web-1-a, ownerReferences: [{ kind: ReplicaSet, name: web-1, controller: true }] }
    object: &updated { <<: *web, spec: { template: *second } }
    findings:
      - 'warn: the rollout will never finish: old and new Pods together need room for 2 pods, but ResourceQuota "small" has 1 for this Deployment, unless its earlier Pods are being deleted; set maxUnavailable to 1, use the Recreate strategy, or raise the quota by 1'
  - name: resuming starts the rollout of what was edited in the pause
    state: [*onePod, *firstSet, *firstPod, &pausedWeb { <<: *web, spec: { paused: true, template: *second } }]
    object: *updated
    findings:
      - 'deny: the rollout will never finish: old and new Pods together need room for 2 pods, but ResourceQuota "small" has 1 for this Deployment; set maxUnavailable to 1, use the Recreate strategy, or raise the quota by 1 and apply the ResourceQuota first'
  - name: a rollout that was paused when already stuck may be resumed, as undoing it requires
    state:
      - *onePod
      - *firstSet
      - *firstPod
      - *pausedWeb
      - &secondSet { <<: *firstSet, metadata: { name: web-2, ownerReferences: *ofWeb }, spec: { template: *second } }
    object: *updated
    findings:
      - 'warn: the rollout will never finish: old and new Pods together need room for 2 pods, but ResourceQuota "small" has 1 for this Deployment; set maxUnavailable to 1, use the Recreate strategy, or raise the quota by 1'
  - name: the rollback of a stuck rollout
    state: [*onePod, *firstSet, *firstPod, *secondSet, *updated]
    object: *one
    findings: []
