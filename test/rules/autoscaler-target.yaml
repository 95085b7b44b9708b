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
core:
  &core { apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: { name: v1.apps }, spec: { group: apps } }
metrics: &metrics { <<: *core, metadata: { name: v1beta1.metrics.k8s.io }, spec: { group: metrics.k8s.io } }
cases:
  - name: a target and its metrics
    state: [*web, *metrics]
    object: *hpa
    findings: []
  - name: a missing target is never denied
    options: { mode: enforce }
    state: [{ <<: *web, metadata: { name: api }, spec: { <<: *two, replicas: 2 } }]
    object: *hpa
    findings:
      - 'warn: HorizontalPodAutoscaler "web" targets Deployment "web", which is not in namespace "default"; correct scaleTargetRef'
  - name: a namesake of another kind
    state:
      [
        { <<: *web, metadata: { name: api }, spec: { <<: *two, replicas: 2 } },
        { <<: *web, kind: StatefulSet, spec: { <<: *two, replicas: 2 } },
      ]
    object: *hpa
    findings:
      - 'warn: HorizontalPodAutoscaler "web" targets Deployment "web", which is not in namespace "default", though a StatefulSet has that name; correct scaleTargetRef'
  - name: state without Deployments proves no absence
    state: [*metrics]
    object: *hpa
    findings: []
  - name: a ScaledObject targets a Deployment by default
    state: [{ <<: *web, metadata: { name: api }, spec: { <<: *two, replicas: 2 } }]
    object: *scaled
    findings:
      - 'warn: ScaledObject "web" targets Deployment "web", which is not in namespace "default"; correct scaleTargetRef'
  - name: KEDA's HPA does not repeat the finding
    state: [{ <<: *web, metadata: { name: api }, spec: { <<: *two, replicas: 2 } }, *scaled]
    object: *kedaHpa
    findings: []
  - name: a DaemonSet
    options: { mode: enforce }
    object: { <<: *hpa, spec: { <<: *onWeb, scaleTargetRef: { apiVersion: apps/v1, kind: DaemonSet, name: web } } }
    findings:
      - 'deny: HorizontalPodAutoscaler "web" targets DaemonSet "web", a kind that cannot be scaled; target a Deployment, a StatefulSet or another kind with a scale subresource'
  - name: a Job
    object: { <<: *hpa, spec: { <<: *onWeb, scaleTargetRef: { apiVersion: batch/v1, kind: Job, name: web } } }
    findings:
      - 'warn: HorizontalPodAutoscaler "web" targets Job "web", a kind that cannot be scaled; target a Deployment, a StatefulSet or another kind with a scale subresource'
  - name: a group that no longer has Deployments
    state: [*web]
    object:
      {
        <<: *hpa,
        spec: { <<: *onWeb, scaleTargetRef: { apiVersion: extensions/v1beta1, kind: Deployment, name: web } },
      }
    findings:
      - 'warn: HorizontalPodAutoscaler "web" targets Deployment "web" in API group "extensions", which has no such kind; set apiVersion: apps/v1'
  - name: an old version of the right group, and the kind in lower case
    state: [*web]
    object:
      { <<: *hpa, spec: { <<: *onWeb, scaleTargetRef: { apiVersion: apps/v1beta2, kind: deployment, name: web } } }
    findings: []
  - name: a custom resource
    state: [*web]
    object:
      { <<: *hpa, spec: { <<: *onWeb, scaleTargetRef: { apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: web } } }
    findings: []
  - name: a Deployment's ReplicaSet
    state:
      [
        {
          <<: *web,
          kind: ReplicaSet,
          metadata: { name: web-5d8f, ownerReferences: [{ kind: Deployment, name: web, controller: true }] },
        },
      ]
    object:
      { <<: *hpa, spec: { <<: *onWeb, scaleTargetRef: { apiVersion: apps/v1, kind: ReplicaSet, name: web-5d8f } } }
    findings:
      - 'warn: HorizontalPodAutoscaler "web" targets ReplicaSet "web-5d8f", whose replicas Deployment "web" will overwrite; target the Deployment'
  - name: no metrics-server
    options: { mode: enforce }
    state: [*web, *core]
    object: *hpa
    findings:
      - 'warn: HorizontalPodAutoscaler "web" reads metrics.k8s.io, which the cluster does not serve; install metrics-server'
  - name: a metrics-server that is down
    state: [*web, { <<: *metrics, status: { conditions: [{ type: Available, status: 'False' }] } }]
    object: *hpa
    findings:
      - 'warn: HorizontalPodAutoscaler "web" reads metrics.k8s.io, whose APIService "v1beta1.metrics.k8s.io" is not available; repair metrics-server, unless it is still starting'
  - name: custom and external metrics need their own APIs
    state: [*web, *metrics]
    object: { <<: *hpa, spec: { <<: *onWeb, metrics: [{ type: Pods }, { type: Object }, { type: External }] } }
    findings:
      - 'warn: HorizontalPodAutoscaler "web" reads custom.metrics.k8s.io, which the cluster does not serve; install a custom metrics adapter'
      - 'warn: HorizontalPodAutoscaler "web" reads external.metrics.k8s.io, which the cluster does not serve; install KEDA or another external metrics adapter'
  - name: the metrics check may be turned off
    options: { metricsApis: false }
    state: [*web, *core]
    object: *hpa
    findings: []
