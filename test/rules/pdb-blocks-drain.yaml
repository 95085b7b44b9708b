web: &web
  apiVersion: apps/v1
  kind: Deployment
  metadata: { name: web }
  spec: &two
    replicas: 2
    template: &template
      metadata: { labels: { app: web } }
      spec: &podSpec { containers: [{ name: app }] }
hpa: &hpa
  apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: { name: web }
  spec:
    &onWeb {
      scaleTargetRef: &target { apiVersion: apps/v1, kind: Deployment, name: web },
      minReplicas: 2,
      maxReplicas: 8,
    }
scaled: &scaled
  apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: { name: web }
  spec: &onQueue { scaleTargetRef: { name: web }, triggers: [{ type: kafka }] }
kedaHpa: &kedaHpa
  <<: *hpa
  metadata: { name: keda-hpa-web, ownerReferences: [{ kind: ScaledObject, name: web, controller: true }] }
pdb: &pdb { apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: { name: web } }
selector: &selector { matchLabels: { app: web } }
cases:
  - name: minAvailable equal to the replicas
    state: [*web]
    object: { <<: *pdb, spec: { selector: *selector, minAvailable: 2 } }
    findings:
      - 'warn: PodDisruptionBudget "web" will block drains: minAvailable 2 requires 2 Pods, and it selects only 2 (Deployment "web"); set maxUnavailable: 1 instead, or run at least 3 replicas'
  - name: one replica to spare
    state: [{ <<: *web, spec: { <<: *two, replicas: 3 } }]
    object: { <<: *pdb, spec: { selector: *selector, minAvailable: 2 } }
    findings: []
  - name: a percentage that rounds up to every Pod
    state: [{ <<: *web, spec: { <<: *two, replicas: 3 } }]
    object: { <<: *pdb, spec: { selector: *selector, minAvailable: 67% } }
    findings:
      - 'warn: PodDisruptionBudget "web" will block drains: minAvailable 67% requires 3 Pods, and it selects only 3 (Deployment "web"); set maxUnavailable: 1 instead, or run at least 4 replicas'
  - name: a percentage just below that
    state: [{ <<: *web, spec: { <<: *two, replicas: 3 } }]
    object: { <<: *pdb, spec: { selector: *selector, minAvailable: 66% } }
    findings: []
  - name: a small maxUnavailable rounds up to one
    state: [{ <<: *web, spec: { <<: *two, replicas: 3 } }]
    object: { <<: *pdb, spec: { selector: *selector, maxUnavailable: 1% } }
    findings: []
  - name: enforcing denies what no count can cure
    options: { mode: enforce }
    state: [*web]
    object: { <<: *pdb, spec: { selector: *selector, maxUnavailable: 0 } }
    findings:
      - 'deny: PodDisruptionBudget "web" will block drains: maxUnavailable 0 allows no eviction; set maxUnavailable: 1 instead'
  - name: enforcing only warns of a count
    options: { mode: enforce }
    state: [*web]
    object: { <<: *pdb, spec: { selector: *selector, minAvailable: 2 } }
    findings:
      - 'warn: PodDisruptionBudget "web" will block drains: minAvailable 2 requires 2 Pods, and it selects only 2 (Deployment "web"); set maxUnavailable: 1 instead, or run at least 3 replicas'
  - name: enforcing never denies the workload
    options: { mode: enforce }
    state: [{ <<: *pdb, spec: { selector: *selector, minAvailable: 100% } }]
    object: *web
    findings:
      - 'warn: PodDisruptionBudget "web" will block drains: minAvailable 100% allows no eviction; set maxUnavailable: 1 instead'
  - name: neither field
    state: [*web]
    object: { <<: *pdb, spec: { selector: *selector } }
    findings:
      - 'warn: PodDisruptionBudget "web" will block drains: it sets neither minAvailable nor maxUnavailable; set maxUnavailable: 1'
  - name: a budget that keeps every Pod, in an empty namespace
    object: { <<: *pdb, spec: { selector: *selector, maxUnavailable: 0% } }
    findings:
      - 'warn: PodDisruptionBudget "web" will block drains: maxUnavailable 0% allows no eviction; set maxUnavailable: 1 instead'
  - name: a strict budget that selects none of the workloads
    state: [*web]
    object: { <<: *pdb, spec: { selector: { matchLabels: { app: db } }, maxUnavailable: 0 } }
    findings: []
  - name: a budget ahead of its workload
    object: { <<: *pdb, spec: { selector: *selector, minAvailable: 2 } }
    findings: []
  - name: two workloads counted together
    state:
      [
        { <<: *web, spec: { <<: *two, replicas: 2 } },
        { <<: *web, metadata: { name: canary }, spec: { <<: *two, replicas: 1 } },
      ]
    object: { <<: *pdb, spec: { selector: *selector, minAvailable: 2 } }
    findings: []
  - name: a new workload may yet get its autoscaler
    state: [{ <<: *pdb, spec: { selector: *selector, minAvailable: 2 } }]
    object: *web
    findings:
      - 'warn: PodDisruptionBudget "web" will block drains: minAvailable 2 requires 2 Pods, and it selects only 2 (Deployment "web"); set maxUnavailable: 1 instead, or run at least 3 replicas'
  - name: an update is judged by its new replicas
    state: [{ <<: *pdb, spec: { selector: *selector, minAvailable: 2 } }, { <<: *web, spec: { <<: *two, replicas: 3 } }]
    object: *web
    findings:
      - 'warn: PodDisruptionBudget "web" will block drains: minAvailable 2 requires 2 Pods, and it selects only 2 (Deployment "web"); set maxUnavailable: 1 instead, or run at least 3 replicas'
  - name: a workload at zero
    state: [{ <<: *web, spec: { <<: *two, replicas: 0 } }, *hpa]
    object: { <<: *pdb, spec: { selector: *selector, maxUnavailable: 0 } }
    findings: []
  - name: the minimum of an HPA
    state: [{ <<: *web, spec: { <<: *two, replicas: 5 } }, *hpa]
    object: { <<: *pdb, spec: { selector: *selector, minAvailable: 2 } }
    findings:
      - 'warn: PodDisruptionBudget "web" will block drains: minAvailable 2 requires 2 Pods, and it selects only 2 (Deployment "web" at the minimum of HorizontalPodAutoscaler "web"); set maxUnavailable: 1 instead, or raise that minimum to 3'
  - name: the HPA arrives last
    state: [{ <<: *web, spec: { <<: *two, replicas: 5 } }, { <<: *pdb, spec: { selector: *selector, minAvailable: 2 } }]
    object: *hpa
    findings:
      - 'warn: PodDisruptionBudget "web" will block drains: minAvailable 2 requires 2 Pods, and it selects only 2 (Deployment "web" at the minimum of HorizontalPodAutoscaler "web"); set maxUnavailable: 1 instead, or raise that minimum to 3'
  - name: an HPA that raises the replicas
    state:
      [{ <<: *pdb, spec: { selector: *selector, minAvailable: 2 } }, { <<: *hpa, spec: { <<: *onWeb, minReplicas: 3 } }]
    object: { <<: *web, spec: { <<: *two, replicas: 1 } }
    findings: []
  - name: an HPA for a custom kind of the same name
    state:
      [
        { <<: *web, spec: { <<: *two, replicas: 5 } },
        { <<: *hpa, spec: { <<: *onWeb, scaleTargetRef: { apiVersion: example.com/v1, kind: Deployment, name: web } } },
      ]
    object: { <<: *pdb, spec: { selector: *selector, minAvailable: 2 } }
    findings: []
  - name: KEDA passes through one replica on its way to zero
    state: [{ <<: *web, spec: { <<: *two, replicas: 0 } }, *scaled, *kedaHpa]
    object: { <<: *pdb, spec: { selector: *selector, minAvailable: 1 } }
    findings:
      - 'warn: PodDisruptionBudget "web" will block drains: minAvailable 1 requires 1 Pod, and it selects only 1 (Deployment "web" at the lowest non-zero scale of ScaledObject "web"); set maxUnavailable: 1 instead, or raise that minimum to 2'
  - name: a neighbour that KEDA idles adds nothing
    state: [*web, *scaled, { <<: *web, metadata: { name: api }, spec: { <<: *two, replicas: 2 } }]
    object: { <<: *pdb, spec: { selector: *selector, minAvailable: 2 } }
    findings:
      - 'warn: PodDisruptionBudget "web" will block drains: minAvailable 2 requires 2 Pods, and it selects only 2 (Deployment "api"); set maxUnavailable: 1 instead, or run at least 3 replicas'
  - name: a single Pod may be allowed
    options: { allowSinglePod: true }
    state: [{ <<: *web, spec: { <<: *two, replicas: 1 } }]
    object: { <<: *pdb, spec: { selector: *selector, minAvailable: 1 } }
    findings: []
  - name: two Pods are not a single one
    options: { allowSinglePod: true }
    state: [*web]
    object: { <<: *pdb, spec: { selector: *selector, minAvailable: 2 } }
    findings:
      - 'warn: PodDisruptionBudget "web" will block drains: minAvailable 2 requires 2 Pods, and it selects only 2 (Deployment "web"); set maxUnavailable: 1 instead, or run at least 3 replicas'
  - name: maxUnavailable over bare Pods
    state:
      [
        { apiVersion: v1, kind: Pod, metadata: { name: a, labels: { app: web } }, spec: *podSpec },
        { apiVersion: v1, kind: Pod, metadata: { name: b, labels: { app: web } }, spec: *podSpec },
      ]
    object: { <<: *pdb, spec: { selector: *selector, maxUnavailable: 1 } }
    findings:
      - 'warn: PodDisruptionBudget "web" will block drains: maxUnavailable 1 needs a replica count, and Pod "a" with 1 more like it has none; leave these Pods out of the selector, or set minAvailable to a whole number instead'
  - name: a whole number over bare Pods
    state:
      [
        { apiVersion: v1, kind: Pod, metadata: { name: a, labels: { app: web } }, spec: *podSpec },
        { apiVersion: v1, kind: Pod, metadata: { name: b, labels: { app: web } }, spec: *podSpec },
      ]
    object: { <<: *pdb, spec: { selector: *selector, minAvailable: 1 } }
    findings: []
  - name: a bare Pod beside a workload adds room
    state: [*web, { apiVersion: v1, kind: Pod, metadata: { name: a, labels: { app: web } }, spec: *podSpec }]
    object: { <<: *pdb, spec: { selector: *selector, maxUnavailable: 0 } }
    findings: []
  - name: Pods are not counted again when the state omits their ReplicaSet
    state:
      [
        *web,
        {
          apiVersion: v1,
          kind: Pod,
          metadata:
            {
              name: a,
              labels: { app: web, pod-template-hash: 5d8f },
              ownerReferences: [{ kind: ReplicaSet, name: web-5d8f, controller: true }],
            },
          spec: *podSpec,
        },
      ]
    object: { <<: *pdb, spec: { selector: *selector, minAvailable: 2 } }
    findings:
      - 'warn: PodDisruptionBudget "web" will block drains: minAvailable 2 requires 2 Pods, and it selects only 2 (Deployment "web"); set maxUnavailable: 1 instead, or run at least 3 replicas'
  - name: Pods of a custom controller
    state:
      [
        {
          apiVersion: v1,
          kind: Pod,
          metadata: { name: a, labels: { app: web }, ownerReferences: [{ kind: Cluster, name: db, controller: true }] },
          spec: *podSpec,
        },
        {
          apiVersion: v1,
          kind: Pod,
          metadata: { name: b, labels: { app: web }, ownerReferences: [{ kind: Cluster, name: db, controller: true }] },
          spec: *podSpec,
        },
      ]
    object: { <<: *pdb, spec: { selector: *selector, maxUnavailable: 1 } }
    findings: []
  - name: maxUnavailable over a DaemonSet
    state: [{ <<: *web, kind: DaemonSet, spec: { template: *template } }]
    object: { <<: *pdb, spec: { selector: *selector, maxUnavailable: 1 } }
    findings:
      - 'warn: PodDisruptionBudget "web" will block drains: maxUnavailable 1 needs a replica count, and DaemonSet "web" has none; leave these Pods out of the selector, or set minAvailable to a whole number instead'
  - name: a DaemonSet counted by its Nodes
    state:
      [
        { <<: *web, kind: DaemonSet, spec: { template: *template } },
        { apiVersion: v1, kind: Node, metadata: { name: a } },
        { apiVersion: v1, kind: Node, metadata: { name: b } },
      ]
    object: { <<: *pdb, spec: { selector: *selector, minAvailable: 2 } }
    findings:
      - 'warn: PodDisruptionBudget "web" will block drains: minAvailable 2 requires 2 Pods, and it selects only 2 (DaemonSet "web"); set minAvailable: 1'
  - name: a DaemonSet whose Nodes are not known
    state: [{ <<: *web, kind: DaemonSet, spec: { template: *template } }]
    object: { <<: *pdb, spec: { selector: *selector, minAvailable: 2 } }
    findings: []
  - name: a CronJob that shares the workload's labels
    state: [*web, { <<: *pdb, spec: { selector: *selector, maxUnavailable: 1 } }]
    object:
      {
        apiVersion: batch/v1,
        kind: CronJob,
        metadata: { name: report },
        spec: { jobTemplate: { spec: { template: *template } } },
      }
    findings:
      - 'warn: PodDisruptionBudget "web" will block drains: maxUnavailable 1 needs a replica count, and CronJob "report" has none; leave these Pods out of the selector, or set minAvailable to a whole number instead'
  - name: the finished Pod of a Job
    state:
      [
        *web,
        {
          apiVersion: v1,
          kind: Pod,
          metadata:
            { name: a, labels: { app: web }, ownerReferences: [{ kind: Job, name: migrate, controller: true }] },
          spec: *podSpec,
          status: { phase: Succeeded },
        },
      ]
    object: { <<: *pdb, spec: { selector: *selector, maxUnavailable: 1 } }
    findings:
      - 'warn: PodDisruptionBudget "web" will block drains: maxUnavailable 1 needs a replica count, and Job "migrate" has none; leave these Pods out of the selector, or set minAvailable to a whole number instead'
  - name: a selector that leaves Jobs out
    state:
      [
        *web,
        {
          apiVersion: batch/v1,
          kind: CronJob,
          metadata: { name: report },
          spec: { jobTemplate: { spec: { template: *template } } },
        },
        { apiVersion: batch/v1, kind: Job, metadata: { name: migrate }, spec: { template: *template } },
      ]
    object:
      {
        <<: *pdb,
        spec:
          {
            selector: { <<: *selector, matchExpressions: [{ key: job-name, operator: DoesNotExist }] },
            maxUnavailable: 1,
          },
      }
    findings: []
  - name: one Pod of a StatefulSet
    state: [{ <<: *web, kind: StatefulSet, spec: { <<: *two, replicas: 3 } }]
    object:
      {
        <<: *pdb,
        spec: { selector: { matchLabels: { statefulset.kubernetes.io/pod-name: web-0 } }, maxUnavailable: 1 },
      }
    findings:
      - 'warn: PodDisruptionBudget "web" will block drains: maxUnavailable 1 requires 2 Pods, and it selects only 1 (1 of the 3 Pods of StatefulSet "web"); select all Pods of each workload, or remove the budget'
  - name: a label that an operator gives to running Pods
    state:
      [
        { <<: *web, kind: StatefulSet, spec: { <<: *two, replicas: 3 } },
        {
          apiVersion: v1,
          kind: Pod,
          metadata:
            {
              name: web-1,
              labels: { app: web, role: primary },
              ownerReferences: [{ kind: StatefulSet, name: web, controller: true }],
            },
          spec: *podSpec,
        },
      ]
    object: { <<: *pdb, spec: { selector: { matchLabels: { role: primary } }, minAvailable: 1 } }
    findings:
      - 'warn: PodDisruptionBudget "web" will block drains: minAvailable 1 requires 1 Pod, and it selects only 1 (1 of the 3 Pods of StatefulSet "web"); select all Pods of each workload, or remove the budget'
