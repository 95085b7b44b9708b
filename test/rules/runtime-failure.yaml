spec: &spec { containers: [{ name: app, image: app, resources: { limits: { memory: 64Mi } } }] }
pod: &pod { apiVersion: v1, kind: Pod, metadata: { name: web, creationTimestamp: '2026-05-31T00:00:00Z' }, spec: *spec }
template: &template { metadata: { labels: { app: web } }, spec: *spec }
killed: &killed
  phase: Running
  conditions: [{ type: Ready, status: 'False' }]
  containerStatuses:
    - name: app
      state: { waiting: { reason: CrashLoopBackOff } }
      lastState: { terminated: { reason: OOMKilled, exitCode: 137, finishedAt: '2026-05-31T23:00:00Z' } }
set: &set { apiVersion: apps/v1, kind: StatefulSet, metadata: { name: db }, spec: { replicas: 3, template: *template } }
owned: &owned [{ kind: StatefulSet, name: db, controller: true }]
ready: &ready { phase: Running, conditions: [{ type: Ready, status: 'True' }] }
pods: &pods
  - { <<: *pod, metadata: { name: db-0, ownerReferences: *owned }, status: *killed }
  - { <<: *pod, metadata: { name: db-1, ownerReferences: *owned }, status: *killed }
  - { <<: *pod, metadata: { name: db-2, ownerReferences: *owned }, status: *ready }
refused: &refused
  apiVersion: v1
  kind: Event
  metadata: { name: db.1 }
  involvedObject: { kind: StatefulSet, name: db }
  reason: FailedCreate
  message: 'create Pod db-0 in StatefulSet db failed error: pods "db-0" is forbidden: error looking up service account default/db: serviceaccount "db" not found'

cases:
  - name: passes a ready Pod
    object:
      <<: *pod
      status: *ready
    findings: []
  - name: names the limit of an OOM kill, and not the crash loop that follows
    object:
      <<: *pod
      status: *killed
    findings:
      - 'warn: container "app" was OOMKilled at its memory limit of 64Mi; raise resources.limits.memory above its peak use, or make it use less'
  - name: blames the Node where there is no limit
    object:
      <<: *pod
      spec: { containers: [{ name: app, image: app }] }
      status: *killed
    findings:
      - 'warn: container "app" was OOMKilled with no memory limit, so its Node ran out of memory; set resources.requests.memory to its peak use, and a limit above that'
  - name: forgets an old OOM kill
    object:
      <<: *pod
      status:
        {
          phase: Running,
          containerStatuses:
            [
              {
                name: app,
                ready: true,
                lastState: { terminated: { reason: OOMKilled, finishedAt: '2026-05-01T00:00:00Z' } },
              },
            ],
        }
    findings: []
  - name: explains an exit code, and never quotes what the container wrote
    object:
      <<: *pod
      status:
        {
          phase: Running,
          containerStatuses:
            [
              {
                name: app,
                state: { waiting: { reason: CrashLoopBackOff } },
                lastState: { terminated: { exitCode: 127, message: hunter2 } },
              },
            ],
        }
    findings:
      - 'warn: container "app" is in CrashLoopBackOff after exit code 127 (its command was not found); read the logs of its last run with kubectl logs -n default web -c app --previous'
  - name: sees a crash loop between two back-offs
    object:
      <<: *pod
      status:
        {
          phase: Running,
          containerStatuses:
            [{ name: app, restartCount: 5, state: { running: {} }, lastState: { terminated: { exitCode: 1 } } }],
        }
    findings:
      - 'warn: container "app" is in CrashLoopBackOff after exit code 1; read the logs of its last run with kubectl logs -n default web -c app --previous'
  - name: passes a container that has recovered
    object:
      <<: *pod
      status:
        {
          phase: Running,
          containerStatuses: [{ name: app, ready: true, restartCount: 5, lastState: { terminated: { exitCode: 1 } } }],
        }
    findings: []
  - name: names an image that cannot be pulled
    object:
      <<: *pod
      status:
        {
          phase: Pending,
          containerStatuses: [{ name: app, image: 'app:nope', state: { waiting: { reason: ImagePullBackOff } } }],
        }
    findings:
      - 'warn: container "app" cannot pull its image "app:nope"; correct the name, the tag or imagePullSecrets; kubectl describe pod -n default web shows the registry''s answer'
  - name: passes on what the kubelet misses
    object:
      <<: *pod
      status:
        {
          phase: Pending,
          containerStatuses:
            [{ name: app, state: { waiting: { reason: CreateContainerConfigError, message: secret "db" not found } } }],
        }
    findings:
      - 'warn: container "app" cannot start: secret "db" not found; create what is missing, or correct the container''s settings'
  - name: turns the scheduler's answer into a next step
    object:
      <<: *pod
      status:
        {
          phase: Pending,
          conditions:
            [
              {
                type: PodScheduled,
                status: 'False',
                reason: Unschedulable,
                message: '0/3 nodes are available: 3 Insufficient cpu. preemption: 0/3 nodes are available.',
              },
            ],
        }
    findings:
      - 'warn: Pending, as no Node can run it: 0/3 nodes are available: 3 Insufficient cpu; lower its requests, or add a Node'
  - name: finds a Pod that no scheduler has looked at
    object:
      <<: *pod
      status: { phase: Pending }
    findings:
      - 'warn: Pending, with no answer from scheduler "default-scheduler"; check that this scheduler runs, or correct schedulerName'
  - name: finds an init container that does not end
    object:
      <<: *pod
      spec: { <<: *spec, nodeName: worker-1 }
      status: { phase: Pending, initContainerStatuses: [{ name: migrate, state: { running: {} } }] }
    findings:
      - 'warn: Pending until init container "migrate" is done; see what it waits for with kubectl logs -n default web -c migrate'
  - name: finds a container that never becomes ready
    object:
      <<: *pod
      status: { phase: Running, conditions: [{ type: Ready, status: 'False' }], containerStatuses: [{ name: app }] }
    findings:
      - 'warn: container "app" runs but does not become ready; read the failures of its probes with kubectl describe pod -n default web'
  - name: passes a Pod that is unready because one container is done
    object:
      <<: *pod
      status:
        phase: Running
        conditions: [{ type: Ready, status: 'False' }]
        containerStatuses: [{ name: fetch, state: { terminated: { exitCode: 0 } } }, { name: app, ready: true }]
    findings: []
  - name: gives a starting Pod time
    object:
      <<: *pod
      status:
        { phase: Running, conditions: [{ type: Ready, status: 'False', lastTransitionTime: '2026-05-31T23:59:00Z' }] }
    findings: []
  - name: says it once for a workload, and never denies
    options: { mode: enforce }
    state: [*set, *pods]
    object: *set
    findings:
      - 'warn: 2 of 3 Pods: container "app" was OOMKilled at its memory limit of 64Mi; raise resources.limits.memory above its peak use, or make it use less'
  - name: is silent about a new template, which may be the cure
    state: [*set, *pods]
    object: { <<: *set, spec: { template: { spec: { containers: [{ name: app, image: 'app:2' }] } } } }
    findings: []
  - name: is silent about a new count, for the same reason
    state: [*set, *refused]
    object: { <<: *set, spec: { replicas: 1, template: *template } }
    findings: []
  - name: reads why a Deployment gets no Pods
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: web }
      spec: { template: *template }
      status:
        conditions:
          - {
              type: ReplicaFailure,
              status: 'True',
              reason: FailedCreate,
              message: 'pods "web-5d-x7k2p" is forbidden: exceeded quota: team, requested: pods=1, used: pods=2, limited: pods=2',
            }
    findings:
      - 'warn: its Pods are refused (FailedCreate): exceeded quota: team, requested: pods=1, used: pods=2, limited: pods=2; lower its replicas or resources, or raise the quota'
  - name: reads a StatefulSet's refusal from its Event
    state: [*set, *refused]
    object: *set
    findings:
      - 'warn: its Pods are refused (FailedCreate): error looking up service account default/db: serviceaccount "db" not found; create the ServiceAccount, or correct serviceAccountName'
  - name: ignores that Event once the Pods are there
    state: [*refused, { <<: *pod, metadata: { name: db-0, ownerReferences: *owned }, status: *ready }]
    object: { <<: *set, spec: { replicas: 1, template: *template } }
    findings: []
  - name: names the class that a Pending Pod waits for
    state:
      - &claim {
          apiVersion: v1,
          kind: PersistentVolumeClaim,
          metadata: { name: data },
          spec: { storageClassName: fast },
        }
      - &class {
          apiVersion: storage.k8s.io/v1,
          kind: StorageClass,
          metadata: { name: disk },
          provisioner: disk.example.com,
        }
    object:
      <<: *pod
      spec: { <<: *spec, volumes: [{ name: data, persistentVolumeClaim: { claimName: data } }] }
      status:
        phase: Pending
        conditions:
          [
            {
              type: PodScheduled,
              status: 'False',
              reason: Unschedulable,
              message: '0/2 nodes are available: pod has unbound immediate PersistentVolumeClaims.',
            },
          ]
    findings:
      - 'warn: Pending, as PVC "data" is not bound: StorageClass "fast" is not in the cluster, and no free PersistentVolume fits; correct the name or create the class'
  - name: names the provisioner of a class that exists
    state:
      - *claim
      - { <<: *class, metadata: { name: fast } }
    object:
      <<: *pod
      spec: { <<: *spec, volumes: [{ name: data, persistentVolumeClaim: { claimName: data } }] }
      status:
        phase: Pending
        conditions:
          [
            {
              type: PodScheduled,
              status: 'False',
              reason: Unschedulable,
              message: '0/2 nodes are available: pod has unbound immediate PersistentVolumeClaims.',
            },
          ]
    findings:
      - 'warn: Pending, as PVC "data" waits for disk.example.com, the provisioner of StorageClass "fast"; check that it runs, and read its answer with kubectl describe pvc -n default data'
  - name: names the volume that is out of reach
    state:
      - { <<: *claim, spec: { volumeName: pv-1 }, status: { phase: Bound } }
      - apiVersion: v1
        kind: PersistentVolume
        metadata: { name: pv-1 }
        spec:
          {
            nodeAffinity:
              { required: { nodeSelectorTerms: [{ matchExpressions: [{ key: zone, operator: In, values: [a] }] }] } },
          }
    object:
      <<: *pod
      spec: { <<: *spec, volumes: [{ name: data, persistentVolumeClaim: { claimName: data } }] }
      status:
        phase: Pending
        conditions:
          [
            {
              type: PodScheduled,
              status: 'False',
              reason: Unschedulable,
              message: '0/2 nodes are available: 2 node(s) had volume node affinity conflict.',
            },
          ]
    findings:
      - 'warn: Pending, as PVC "data" needs PersistentVolume "pv-1" (node affinity zone=a), and no Node there can run it: 0/2 nodes are available: 2 node(s) had volume node affinity conflict; make room on a Node that reaches the volume, or use a volume that the Pod''s Nodes reach'
