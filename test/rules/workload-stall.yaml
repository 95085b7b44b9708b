first: &first { spec: { containers: [{ name: app, image: 'shop:1' }] } }
second: &second { spec: { containers: [{ name: app, image: 'shop:2' }] } }
ready: &ready { phase: Running, conditions: [{ type: Ready, status: 'True' }] }
unready: &unready { phase: Running, conditions: [{ type: Ready, status: 'False' }] }
no-image: &no-image
  phase: Pending
  containerStatuses: [{ name: app, state: { waiting: { reason: ImagePullBackOff } } }]

set: &set { apiVersion: apps/v1, kind: StatefulSet, metadata: { name: db } }
stored-set: &stored-set { <<: *set, spec: { template: *first } }
member: &member
  apiVersion: v1
  kind: Pod
  metadata:
    name: db-0
    ownerReferences: [{ apiVersion: apps/v1, kind: StatefulSet, name: db, controller: true }]
  <<: *first

daemons: &daemons { apiVersion: apps/v1, kind: DaemonSet, metadata: { name: agent } }
of-daemons: &of-daemons [{ apiVersion: apps/v1, kind: DaemonSet, name: agent, controller: true }]
one-node-lost: &one-node-lost
  - { <<: *daemons, spec: { template: *first } }
  - { apiVersion: v1, kind: Node, metadata: { name: a } }
  - { apiVersion: v1, kind: Node, metadata: { name: b } }
  - apiVersion: v1
    kind: Node
    metadata: { name: c }
    spec: { taints: [{ key: node.kubernetes.io/unreachable, effect: NoSchedule }] }
  - { <<: *member, metadata: { name: agent-a, ownerReferences: *of-daemons }, spec: { nodeName: a }, status: *ready }
  - { <<: *member, metadata: { name: agent-b, ownerReferences: *of-daemons }, spec: { nodeName: b }, status: *ready }
  - { <<: *member, metadata: { name: agent-c, ownerReferences: *of-daemons }, spec: { nodeName: c }, status: *unready }

job: &job { apiVersion: batch/v1, kind: Job, metadata: { name: migrate } }
cron: &cron { apiVersion: batch/v1, kind: CronJob, metadata: { name: report } }
run: &run
  <<: *job
  metadata:
    name: report-1
    ownerReferences: [{ apiVersion: batch/v1, kind: CronJob, name: report, controller: true }]
  spec: { template: *first }
run-pod: &run-pod
  <<: *member
  metadata:
    name: report-1-a
    ownerReferences: [{ apiVersion: batch/v1, kind: Job, name: report-1, controller: true }]
forbidding: &forbidding
  <<: *cron
  spec: { schedule: '@daily', concurrencyPolicy: Forbid, jobTemplate: &jobs { spec: { template: *second } } }
mesh: &mesh { injectedContainers: [{ containers: [{ name: istio-proxy }] }] }

cases:
  - name: a new template for a StatefulSet whose Pod is broken
    state: [*stored-set, { <<: *member, status: *no-image }]
    object: { <<: *set, spec: { template: *second } }
    findings:
      - 'warn: Pod "db-0" cannot pull its image, and under OrderedReady no Pod gets the new template, not even that one, until it is ready; unless it recovers, run kubectl delete pod -n default db-0 once this is applied'
  - name: or is not ready
    state: [*stored-set, { <<: *member, status: *unready }]
    object: { <<: *set, spec: { template: *second } }
    findings:
      - 'warn: Pod "db-0" is not ready, and under OrderedReady no Pod gets the new template, not even that one, until it is ready; unless it recovers, run kubectl delete pod -n default db-0 once this is applied'
  - name: a ready Pod is replaced
    state: [*stored-set, { <<: *member, status: *ready }]
    object: { <<: *set, spec: { template: *second } }
    findings: []
  - name: so is a broken one under Parallel
    state: [{ <<: *set, spec: { podManagementPolicy: Parallel, template: *first } }, { <<: *member, status: *no-image }]
    object: { <<: *set, spec: { podManagementPolicy: Parallel, template: *second } }
    findings: []
  - name: OnDelete waits on purpose
    state: [*stored-set, { <<: *member, status: *no-image }]
    object: { <<: *set, spec: { updateStrategy: { type: OnDelete }, template: *second } }
    findings: []
  - name: an update that leaves the template alone
    state: [*stored-set, { <<: *member, status: *no-image }]
    object: *stored-set
    findings: []
  - name: more replicas behind a broken Pod
    state: [*stored-set, { <<: *member, status: *no-image }]
    object: { <<: *set, spec: { replicas: 2, template: *first } }
    findings:
      - 'warn: Pod "db-0" cannot pull its image, and under OrderedReady no Pod is added after it until it is ready; repair that Pod first'
  - name: more replicas behind one that is starting
    state: [*stored-set, { <<: *member, status: *unready }]
    object: { <<: *set, spec: { replicas: 2, template: *first } }
    findings: []
  - name: a Pod of its name that it cannot adopt
    state: [&orphan { <<: *member, metadata: { name: db-0, labels: { app: old } }, status: *ready }]
    object: { <<: *set, spec: { selector: { matchLabels: { app: db } }, template: *first } }
    findings:
      - 'warn: Pod "db-0" exists and does not match the selector, so the controller cannot create its own Pod with that name; delete that Pod, or rename this workload'
  - name: one that it adopts
    state: [*orphan]
    object: { <<: *set, spec: { selector: { matchLabels: { app: old } }, template: *first } }
    findings: []

  - name: a DaemonSet's rollout with an unreachable Node
    state: *one-node-lost
    object: { <<: *daemons, spec: { template: *second } }
    findings:
      - 'warn: the rollout will stop, as 1 unreachable Node ("c") uses up its maxUnavailable of 1; repair or delete that Node, or raise maxUnavailable to 2'
  - name: with room for it in maxUnavailable
    state: *one-node-lost
    object: { <<: *daemons, spec: { updateStrategy: { rollingUpdate: { maxUnavailable: 2 } }, template: *second } }
    findings: []
  - name: without a rollout
    state: *one-node-lost
    object: { <<: *daemons, spec: { template: *first } }
    findings: []

  - name: a Job with an injected proxy
    policy: *mesh
    object: { <<: *job, spec: { template: *first } }
    findings:
      - 'warn: injected container "istio-proxy" keeps running when the work is done, so the Job never completes unless something stops it; annotate the template with sidecar.istio.io/nativeSidecar: "true", or turn the injection off for this Pod'
  - name: a CronJob with another injected container
    policy: { injectedContainers: [{ containers: [{ name: log-shipper }] }] }
    object: *forbidding
    findings:
      - 'warn: injected container "log-shipper" keeps running when the work is done, so the Job never completes unless something stops it; have it injected as a native sidecar, or turn the injection off for this Pod'
  - name: a native sidecar, and one that is stopped for the Job
    policy:
      injectedContainers:
        - { initContainers: [{ name: istio-proxy, restartPolicy: Always }], containers: [{ name: kuma-sidecar }] }
    object: { <<: *job, spec: { template: *first } }
    findings: []
  - name: a Job that stops the proxy itself
    policy: *mesh
    object:
      <<: *job
      spec:
        template:
          spec: { containers: [{ name: app, command: [sh, -c, 'migrate; curl -X POST localhost:15020/quitquitquit'] }] }
    findings: []
  - name: a CronJob that has completed with the proxy before
    policy: *mesh
    state:
      - { <<: *run, status: { succeeded: 1 } }
      - { <<: *run-pod, spec: { containers: [{ name: app }, { name: istio-proxy }] }, status: { phase: Succeeded } }
    object: *forbidding
    findings: []
  - name: a database proxy beside the work
    object:
      <<: *job
      spec:
        template:
          spec:
            { containers: [{ name: app }, &sql { name: sql, image: 'gcr.io/cloud-sql-connectors/cloud-sql-proxy:2' }] }
    findings:
      - 'warn: container "sql" keeps running when the work is done, so the Job never completes unless something stops it; move it to initContainers with restartPolicy: Always'
  - name: one that a script wraps, and a second worker
    object:
      <<: *job
      spec: { template: { spec: { containers: [{ name: a }, { name: b }, { <<: *sql, command: [sh, /wrap.sh] }] } } }
    findings: []

  - name: a corrected CronJob behind a Job that cannot start
    state: [*run, { <<: *run-pod, status: *no-image }]
    object: *forbidding
    findings:
      - 'warn: Job "report-1" of an earlier template cannot pull its image, and under concurrencyPolicy: Forbid no other Job starts until it ends; run kubectl delete job -n default report-1 once this is applied'
  - name: behind one that runs
    state: [*run, { <<: *run-pod, status: *ready }]
    object: *forbidding
    findings: []
  - name: behind one that has a deadline
    state: [{ <<: *run, spec: { activeDeadlineSeconds: 600, template: *first } }, { <<: *run-pod, status: *no-image }]
    object: *forbidding
    findings: []
  - name: a day that never comes, and deadlines of 0
    object:
      <<: *cron
      spec:
        schedule: 0 0 31 apr,6 *
        startingDeadlineSeconds: 0
        jobTemplate: { spec: { activeDeadlineSeconds: 0, template: *first } }
    findings:
      - 'warn: the schedule "0 0 31 apr,6 *" names a day that never comes, so no Job starts; correct the day, or set suspend: true if its Jobs are started by hand'
      - 'warn: startingDeadlineSeconds is 0, so every run is too late and no Job starts; remove it, or set it to 10 or more'
      - 'warn: activeDeadlineSeconds is 0, so the Job fails at once (DeadlineExceeded); remove it to run without a deadline'
  - name: the end of February is mostly meant
    object: { <<: *cron, spec: { schedule: 0 0 30 2 *, jobTemplate: *jobs } }
    findings:
      - 'audit: the schedule "0 0 30 2 *" names a day that never comes, so no Job starts; correct the day, or set suspend: true if its Jobs are started by hand'
  - name: the 29th of February comes
    object: { <<: *cron, spec: { schedule: 0 0 29 2 *, jobTemplate: *jobs } }
    findings: []
  - name: so does a day of the week beside the 31st
    object: { <<: *cron, spec: { schedule: 0 0 31 4 mon, jobTemplate: *jobs } }
    findings: []
  - name: a suspended CronJob
    object: { <<: *cron, spec: { suspend: true, schedule: 0 0 31 4 *, jobTemplate: *jobs } }
    findings: []

  - name: a probe that starts after the progress deadline
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: web }
      spec:
        template: &slow { spec: { containers: [{ name: app, readinessProbe: { initialDelaySeconds: 900 } }] } }
    findings:
      - 'warn: container "app" delays its readinessProbe by 900s, above the progressDeadlineSeconds of 600, so each rollout is reported as failed (ProgressDeadlineExceeded); shorten the delay, or raise progressDeadlineSeconds'
  - name: with a later deadline, and with a proxy that a Deployment may have
    policy: *mesh
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: web }
      spec: { progressDeadlineSeconds: 1200, template: *slow }
    findings: []
  - name: a new template behind a partition that was left above the replicas
    state:
      [{ <<: *set, spec: &held { replicas: 2, updateStrategy: { rollingUpdate: { partition: 3 } }, template: *first } }]
    object: { <<: *set, spec: { <<: *held, template: *second } }
    findings:
      - 'warn: partition 3 is above its 2 replicas, so no Pod gets the new template; unless you are staging this update, lower the partition to 0'
  - name: that partition holds nothing back without a new template
    state: [{ <<: *set, spec: *held }]
    object: { <<: *set, spec: { <<: *held, replicas: 1 } }
    findings: []
  - name: nor in a new StatefulSet
    object: { <<: *set, spec: *held }
    findings: []
  - name: a partition that equals the replicas stages an update
    state: [{ <<: *set, spec: { <<: *held, replicas: 3 } }]
    object: { <<: *set, spec: { <<: *held, replicas: 3, template: *second } }
    findings: []
  - name: so does one that comes with the template
    state: [{ <<: *set, spec: { replicas: 2, template: *first } }]
    object: { <<: *set, spec: { <<: *held, template: *second } }
    findings: []
  - name: or one that stands for all Pods
    state: [{ <<: *set, spec: &all-held { updateStrategy: { rollingUpdate: { partition: 999 } }, template: *first } }]
    object: { <<: *set, spec: { <<: *all-held, template: *second } }
    findings: []
  - name: an operator lowers its own partition
    state:
      - &operated
        <<: *set
        metadata:
          { name: db, ownerReferences: [{ apiVersion: example.com/v1, kind: Database, name: db, controller: true }] }
        spec: *held
    object: { <<: *operated, spec: { <<: *held, template: *second } }
    findings: []
