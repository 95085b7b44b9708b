quota: &quota { apiVersion: v1, kind: ResourceQuota, metadata: { name: small } }
nearlyFull: &nearlyFull
  <<: *quota
  spec: { hard: { requests.cpu: 1 } }
  status: { hard: { requests.cpu: 1 }, used: { requests.cpu: 700m } }
halfCore: &halfCore { containers: [{ name: app, resources: { requests: { cpu: 500m } } }] }
memory: &memory { <<: *quota, spec: { hard: { requests.memory: 100Mi } } }
running: &running { <<: *memory, status: { used: { requests.memory: 96Mi } } }
web: &web { apiVersion: apps/v1, kind: Deployment, metadata: { name: web } }
small: &small { containers: [{ name: app, resources: { requests: { memory: 32Mi } } }] }
template: &template { metadata: { labels: { app: web } }, spec: *small }
job: &job { apiVersion: batch/v1, kind: Job, metadata: { name: export } }
db: &db { apiVersion: apps/v1, kind: StatefulSet, metadata: { name: db } }
claim: &claim { metadata: { name: data }, spec: { resources: { requests: { storage: 20Gi } } } }
cases:
  - name: a Pod that fits exactly
    state: [*nearlyFull]
    pod: { containers: [{ name: a }, { name: b }, { name: c, resources: { requests: { cpu: 0.1 } } }] }
    findings: []
  - name: a Pod over the quota
    state: [*nearlyFull]
    pod: *halfCore
    findings:
      - 'deny: the Pod exceeds requests.cpu of ResourceQuota "small": requested 500m, used 700m, hard 1; lower the request to 300m, or raise the quota by 200m and apply the ResourceQuota first'
  - name: a Pod over the quota by the policy's default
    state: [*nearlyFull]
    pod: { containers: [{ name: a, resources: { requests: { cpu: 250m } } }, { name: b }] }
    findings:
      - 'deny: the Pod exceeds requests.cpu of ResourceQuota "small": requested 350m, used 700m, hard 1 (container "b" gets its cpu request from the policy''s resource-defaults); lower the Pod''s total request to 300m, or raise the quota by 50m and apply the ResourceQuota first'
  - name: room that a terminating Pod holds
    state:
      - *nearlyFull
      - {
          apiVersion: v1,
          kind: Pod,
          metadata: { name: old, deletionTimestamp: '2026-06-01T00:00:00Z' },
          spec: *halfCore,
        }
    pod: *halfCore
    findings:
      - 'warn: the Pod exceeds requests.cpu of ResourceQuota "small" until terminating Pods, Jobs or rollouts free up room: requested 500m, used 700m, hard 1; lower the request to 300m, or raise the quota by 200m'
  - name: a quota that has just been raised
    state: [{ <<: *nearlyFull, spec: { hard: { requests.cpu: 2 } } }]
    pod: *halfCore
    findings: []
  - name: a scope that does not match
    state: [{ <<: *quota, spec: { hard: { pods: 0 }, scopes: [Terminating] } }]
    pod: *halfCore
    findings: []
  - name: a limit that the quota demands
    state: [{ <<: *quota, spec: { hard: { limits.memory: 1Gi } } }]
    pod: *halfCore
    findings:
      - 'deny: container "app" has no memory limit, which ResourceQuota "small" demands; set resources.limits.memory'
  - name: any pod-level value lifts that demand
    state: [{ <<: *quota, spec: { hard: { limits.cpu: 0 } } }]
    pod: { resources: { limits: { memory: 1Gi } }, containers: [{ name: app }] }
    findings: []
  - name: four replicas where three fit
    state: [*memory]
    object: { <<: *web, spec: { replicas: 4, template: *template } }
    findings:
      - 'deny: 4 replicas need 128Mi of requests.memory, but ResourceQuota "small" has 100Mi free, enough for 3; set replicas to 3, lower the request to 25Mi, or raise the quota by 28Mi and apply the ResourceQuota first'
  - name: a paused Deployment gets a warning at most
    state: [*memory]
    object: { <<: *web, spec: { replicas: 4, paused: true, template: *template } }
    findings:
      - 'warn: 4 replicas need 128Mi of requests.memory, but ResourceQuota "small" has 100Mi free, enough for 3; set replicas to 3, lower the request to 25Mi, or raise the quota by 28Mi and apply the ResourceQuota first'
  - name: a scale-up is charged only its new Pods
    state: [*running, { <<: *web, spec: { replicas: 3, template: *template } }]
    object: { <<: *web, spec: { replicas: 5, template: *template } }
    findings:
      - 'deny: 5 replicas need 160Mi of requests.memory, but ResourceQuota "small" has 100Mi for this Deployment, enough for 3; set replicas to 3, or raise the quota by 60Mi and apply the ResourceQuota first'
  - name: a re-apply without replicas in a full quota
    state: [*running, { <<: *web, spec: { replicas: 3, template: *template } }]
    object: { <<: *web, spec: { template: *template } }
    findings: []
  - name: a scale-down that still does not fit is a way out
    state:
      - { <<: *memory, status: { used: { requests.memory: 32Mi } } }
      - { <<: *web, spec: { replicas: 9, template: *template } }
      - { apiVersion: v1, kind: Pod, metadata: { name: other }, spec: *small }
    object: { <<: *web, spec: { replicas: 3, template: *template } }
    findings:
      - 'warn: 3 replicas need 96Mi of requests.memory, but ResourceQuota "small" has 68Mi free, enough for 2; set replicas to 2, lower the request to 22Mi, or raise the quota by 28Mi'
  - name: orphans that a new StatefulSet adopts are its own
    state:
      - { <<: *quota, spec: { hard: { pods: 1 } } }
      - { apiVersion: v1, kind: Pod, metadata: { name: db-0, labels: { app: web } }, spec: *small }
    object: { <<: *db, spec: { selector: { matchLabels: { app: web } }, template: *template } }
    findings: []
  - name: room that a running Job holds
    state:
      - *memory
      - {
          apiVersion: v1,
          kind: Pod,
          metadata: { name: export-1, ownerReferences: [{ kind: Job, name: export, controller: true }] },
          spec: *small,
        }
    object: { <<: *web, spec: { replicas: 3, template: *template } }
    findings:
      - 'warn: 3 replicas need 96Mi of requests.memory, but ResourceQuota "small" has 68Mi free, enough for 2, until terminating Pods, Jobs or rollouts free up room; set replicas to 2, lower the request to 22Mi, or raise the quota by 28Mi'
  - name: room that a neighbour's surge holds
    state:
      - *memory
      - {
          apiVersion: apps/v1,
          kind: ReplicaSet,
          metadata: { name: api },
          spec: { replicas: 1, template: { spec: *small } },
        }
      - {
          apiVersion: v1,
          kind: Pod,
          metadata: { name: api-1, ownerReferences: &ofApi [{ kind: ReplicaSet, name: api, controller: true }] },
          spec: *small,
        }
      - { apiVersion: v1, kind: Pod, metadata: { name: api-2, ownerReferences: *ofApi }, spec: *small }
    object: { <<: *web, spec: { replicas: 2, template: *template } }
    findings:
      - 'warn: 2 replicas need 64Mi of requests.memory, but ResourceQuota "small" has 36Mi free, enough for 1, until terminating Pods, Jobs or rollouts free up room; set replicas to 1, lower the request to 18Mi, or raise the quota by 28Mi'
  - name: a Job that only has to queue
    state: [*memory]
    object: { <<: *job, spec: { parallelism: 4, completions: 8, template: *template } }
    findings:
      - 'warn: 4 Pods at once need 128Mi of requests.memory, but ResourceQuota "small" has 100Mi free, enough for 3, so the rest must queue; set parallelism to 3, lower the request to 25Mi, or raise the quota by 28Mi'
  - name: a Job counts its parallelism, capped by its completions
    state: [*memory]
    object: { <<: *job, spec: { parallelism: 9, completions: 3, template: *template } }
    findings: []
  - name: count/pods counts a Job's finished Pods
    state: [{ <<: *quota, spec: { hard: { count/pods: 5 } } }]
    object: { <<: *job, spec: { completions: 8, template: *template } }
    findings:
      - 'deny: 8 completions need 8 of count/pods, which counts finished Pods too, but ResourceQuota "small" has 5 free; raise the quota by 3 and apply the ResourceQuota first'
  - name: a CronJob of which not one Pod fits today
    state: [*running]
    object:
      &nightly {
        apiVersion: batch/v1,
        kind: CronJob,
        metadata: { name: nightly },
        spec: { jobTemplate: { spec: { template: *template } } },
      }
    findings:
      - 'warn: its Pod needs 32Mi of requests.memory, but ResourceQuota "small" has 4Mi free, enough for none, unless there is more room when it runs; raise the quota by 28Mi'
  - name: a CronJob whose Pod is larger than the whole quota
    state: [{ <<: *quota, spec: { hard: { requests.memory: 4Mi } } }]
    object: *nightly
    findings:
      - 'deny: its Pod needs 32Mi of requests.memory, but ResourceQuota "small" has 4Mi free, enough for none; raise the quota by 28Mi and apply the ResourceQuota first'
  - name: a DaemonSet counts the Nodes that it tolerates
    state:
      - { <<: *quota, spec: { hard: { pods: 1 } } }
      - { apiVersion: v1, kind: Node, metadata: { name: a } }
      - { apiVersion: v1, kind: Node, metadata: { name: b } }
      - { apiVersion: v1, kind: Node, metadata: { name: c }, spec: { taints: [{ key: gpu, effect: NoSchedule }] } }
    object: { apiVersion: apps/v1, kind: DaemonSet, metadata: { name: agent }, spec: { template: *template } }
    findings:
      - 'deny: Pods on 2 Nodes need room for 2 pods, but ResourceQuota "small" has 1 free, enough for 1; narrow its nodeSelector to 1 Node, or raise the quota by 1 and apply the ResourceQuota first'
  - name: claims of the default storage class
    state:
      - { <<: *quota, spec: { hard: { fast.storageclass.storage.k8s.io/requests.storage: 50Gi } } }
      - {
          apiVersion: storage.k8s.io/v1,
          kind: StorageClass,
          metadata: { name: fast, annotations: { storageclass.kubernetes.io/is-default-class: 'true' } },
        }
    object: { <<: *db, spec: { replicas: 3, template: *template, volumeClaimTemplates: [*claim] } }
    findings:
      - 'deny: the new claims of 3 replicas need 60Gi of fast.storageclass.storage.k8s.io/requests.storage, but ResourceQuota "small" has 50Gi free, enough for 2; set replicas to 2, or raise the quota by 10Gi and apply the ResourceQuota first'
  - name: a retained claim is not charged again
    state:
      - { <<: *quota, spec: { hard: { requests.storage: 40Gi } } }
      - { <<: *claim, apiVersion: v1, kind: PersistentVolumeClaim, metadata: { name: data-db-1 } }
    object: { <<: *db, spec: { replicas: 2, template: *template, volumeClaimTemplates: [*claim] } }
    findings: []
  - name: no room for a ReplicaSet
    state: [{ <<: *quota, spec: { hard: { count/replicasets.apps: 0 } } }]
    object: { <<: *web, spec: { template: *template } }
    findings:
      - 'deny: the template needs a new ReplicaSet, but ResourceQuota "small" allows 0 of count/replicasets.apps and 0 exist; raise the quota by 1 and apply the ResourceQuota first'
  - name: a lowered quota names the workloads that it breaks
    state: [*running, { <<: *web, spec: { replicas: 3, template: *template } }]
    object: { <<: *quota, spec: { hard: { requests.memory: 64Mi } } }
    findings:
      - 'warn: Deployment "web" would have Pods refused by ResourceQuota "small" (requests.memory); raise the quota, or resize the workloads and set the requests and limits that it names'
  - name: a new template that replaces no Pod is refused nothing yet
    state:
      - { <<: *quota, spec: { hard: { limits.memory: 1Gi } } }
      - { <<: *db, spec: { updateStrategy: { type: OnDelete }, template: { spec: { containers: [{ name: old }] } } } }
    object: { <<: *db, spec: { updateStrategy: { type: OnDelete }, template: *template } }
    findings:
      - 'warn: container "app" has no memory limit, which ResourceQuota "small" demands; set resources.limits.memory'
  - name: a VerticalPodAutoscaler decides what the Pods request
    state:
      - *memory
      - &vpa
        apiVersion: autoscaling.k8s.io/v1
        kind: VerticalPodAutoscaler
        metadata: { name: sizer }
        spec: { targetRef: &toWeb { apiVersion: apps/v1, kind: Deployment, name: web } }
    object: &fourSmall { <<: *web, spec: { replicas: 4, template: *template } }
    findings:
      - 'warn: 4 replicas need 128Mi of requests.memory, but ResourceQuota "small" has 100Mi free, enough for 3, unless VerticalPodAutoscaler "sizer" makes the Pods smaller; set replicas to 3, lower the request to 25Mi, or raise the quota by 28Mi'
  - name: one that only recommends does not
    state: [*memory, { <<: *vpa, spec: { targetRef: *toWeb, updatePolicy: { updateMode: 'Off' } } }]
    object: *fourSmall
    findings:
      - 'deny: 4 replicas need 128Mi of requests.memory, but ResourceQuota "small" has 100Mi free, enough for 3; set replicas to 3, lower the request to 25Mi, or raise the quota by 28Mi and apply the ResourceQuota first'
  - name: an HPA brings the replicas down to a maximum that fits
    state:
      - *memory
      - apiVersion: autoscaling/v2
        kind: HorizontalPodAutoscaler
        metadata: { name: web }
        spec: { scaleTargetRef: *toWeb, maxReplicas: 3 }
    object: *fourSmall
    findings:
      - 'warn: 4 replicas need 128Mi of requests.memory, but ResourceQuota "small" has 100Mi free, enough for 3, unless HorizontalPodAutoscaler "web" scales it down; set replicas to 3, lower the request to 25Mi, or raise the quota by 28Mi'
  - name: new Pods below a partition keep the old template
    state: [*memory, { <<: *db, spec: { replicas: 1, template: *template } }]
    object:
      <<: *db
      spec:
        replicas: 3
        updateStrategy: { rollingUpdate: { partition: 3 } }
        template: { spec: { containers: [{ name: app, resources: { requests: { memory: 64Mi } } }] } }
    findings:
      - 'warn: 3 replicas need 160Mi of requests.memory, but ResourceQuota "small" has 100Mi free, enough for 2, unless the Pods below the partition, which keep the old template, need less; set replicas to 2, or raise the quota by 60Mi'
  - name: a scale-up below a partition with no newer template is certain
    state:
      - *memory
      - {
          <<: *db,
          spec: { replicas: 1, updateStrategy: &heldBack { rollingUpdate: { partition: 9 } }, template: *template },
        }
    object: { <<: *db, spec: { replicas: 4, updateStrategy: *heldBack, template: *template } }
    findings:
      - 'deny: 4 replicas need 128Mi of requests.memory, but ResourceQuota "small" has 100Mi free, enough for 3; set replicas to 3, or raise the quota by 28Mi and apply the ResourceQuota first'
  - name: applying a manifest does not resume what someone has paused
    state:
      - *memory
      - <<: *web
        metadata: { name: web, annotations: { kubectl.kubernetes.io/last-applied-configuration: '{"spec":{}}' } }
        spec: { paused: true, template: *template }
    object: *fourSmall
    findings:
      - 'warn: 4 replicas need 128Mi of requests.memory, but ResourceQuota "small" has 100Mi free, enough for 3; set replicas to 3, lower the request to 22Mi, or raise the quota by 28Mi and apply the ResourceQuota first'
  - name: unless the last manifest paused it
    state:
      - *memory
      - <<: *web
        metadata:
          name: web
          annotations: { kubectl.kubernetes.io/last-applied-configuration: '{"spec":{"paused":true}}' }
        spec: { paused: true, template: *template }
    object: *fourSmall
    findings:
      - 'deny: 4 replicas need 128Mi of requests.memory, but ResourceQuota "small" has 100Mi free, enough for 3; set replicas to 3, lower the request to 22Mi, or raise the quota by 28Mi and apply the ResourceQuota first'
  - name: the Pods of an orphaned ReplicaSet that a Deployment adopts are its own
    state:
      - { <<: *quota, spec: { hard: { pods: 1 } } }
      - { apiVersion: apps/v1, kind: ReplicaSet, metadata: { name: api }, spec: { template: *template } }
      - {
          apiVersion: v1,
          kind: Pod,
          metadata: { name: api-1, labels: { app: web }, ownerReferences: *ofApi },
          spec: *small,
        }
    object: &selecting { <<: *web, spec: { selector: { matchLabels: { app: web } }, template: *template } }
    findings: []
  - name: a state without ReplicaSets still tells a Deployment's Pods
    state:
      - { <<: *quota, spec: { hard: { pods: 1 } } }
      - *selecting
      - apiVersion: v1
        kind: Pod
        metadata:
          name: web-abc-1
          labels: { app: web, pod-template-hash: abc }
          ownerReferences: [{ kind: ReplicaSet, name: web-abc, controller: true }]
        spec: *small
    object: *selecting
    findings: []
