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
noDefaults: &noDefaults { rules: { resource-defaults: { mode: audit } } }
app: &app { name: app, resources: { requests: { cpu: 200m } } }
percent: &percent { type: Utilization, averageUtilization: 70 }
cases:
  - name: an HPA without metrics needs a cpu request
    policy: *noDefaults
    options: { mode: enforce }
    state: [*web]
    object: *hpa
    findings:
      - 'warn: HorizontalPodAutoscaler "web" cannot measure cpu utilization: container "app" of Deployment "web" requests no cpu; set resources.requests.cpu'
  - name: the workload arrives last
    policy: *noDefaults
    state: [*hpa]
    object: { <<: *web, spec: { template: { spec: { containers: [*app, { name: proxy }] } } } }
    findings:
      - 'warn: HorizontalPodAutoscaler "web" cannot measure cpu utilization: container "proxy" of Deployment "web" requests no cpu; set resources.requests.cpu'
  - name: our own default supplies the request
    state: [*web]
    object: *hpa
    findings: []
  - name: a limit supplies the request
    policy: *noDefaults
    state:
      [{ <<: *web, spec: { template: { spec: { containers: [{ name: app, resources: { limits: { cpu: 1 } } }] } } } }]
    object: *hpa
    findings: []
  - name: a LimitRange supplies the request
    policy: *noDefaults
    state:
      [
        *web,
        {
          apiVersion: v1,
          kind: LimitRange,
          metadata: { name: caps },
          spec: { limits: [{ type: Container, max: { cpu: 1 } }] },
        },
      ]
    object: { <<: *scaled, spec: { <<: *onQueue, triggers: [{ type: cpu, metricType: Utilization }] } }
    findings: []
  - name: a pod-level request is enough
    policy: *noDefaults
    state:
      [{ <<: *web, spec: { template: { spec: { resources: { requests: { cpu: 1 } }, containers: [{ name: app }] } } } }]
    object: *hpa
    findings: []
  - name: a pod-level request for another resource
    policy: *noDefaults
    state:
      [
        {
          <<: *web,
          spec: { template: { spec: { resources: { requests: { memory: 1Gi } }, containers: [{ name: app }] } } },
        },
      ]
    object: *hpa
    findings:
      - 'warn: HorizontalPodAutoscaler "web" cannot measure cpu utilization: the Pods of Deployment "web" request no cpu; set resources.requests.cpu'
  - name: a pod-level request does not serve a metric of one container
    policy: *noDefaults
    state:
      [{ <<: *web, spec: { template: { spec: { resources: { requests: { cpu: 1 } }, containers: [{ name: app }] } } } }]
    object:
      {
        <<: *hpa,
        spec:
          {
            <<: *onWeb,
            metrics: [{ type: ContainerResource, containerResource: { name: cpu, container: app, target: *percent } }],
          },
      }
    findings:
      - 'warn: HorizontalPodAutoscaler "web" cannot measure cpu utilization: container "app" of Deployment "web" requests no cpu; set resources.requests.cpu'
  - name: a sidecar is measured, and an init container is not
    policy: *noDefaults
    state:
      [
        {
          <<: *web,
          spec:
            {
              template:
                {
                  spec:
                    { initContainers: [{ name: setup }, { name: mesh, restartPolicy: Always }], containers: [*app] },
                },
            },
        },
      ]
    object: *hpa
    findings:
      - 'warn: HorizontalPodAutoscaler "web" cannot measure cpu utilization: sidecar "mesh" of Deployment "web" requests no cpu; set resources.requests.cpu'
  - name: requests of zero
    state:
      [{ <<: *web, spec: { template: { spec: { containers: [{ name: app, resources: { requests: { cpu: 0 } } }] } } } }]
    object: *hpa
    findings:
      - 'warn: HorizontalPodAutoscaler "web" cannot measure cpu utilization: container "app" of Deployment "web" requests no cpu; set resources.requests.cpu'
  - name: a request of zero beside a real one
    state:
      [
        {
          <<: *web,
          spec: { template: { spec: { containers: [*app, { name: proxy, resources: { requests: { cpu: 0 } } }] } } },
        },
      ]
    object: *hpa
    findings: []
  - name: a metric of the container that has a request
    policy: *noDefaults
    state: [{ <<: *web, spec: { template: { spec: { containers: [*app, { name: proxy }] } } } }]
    object:
      {
        <<: *hpa,
        spec:
          {
            <<: *onWeb,
            metrics: [{ type: ContainerResource, containerResource: { name: cpu, container: app, target: *percent } }],
          },
      }
    findings: []
  - name: a metric of a container that is not there
    state: [{ <<: *web, spec: { template: { spec: { containers: [*app, { name: proxy }] } } } }]
    object:
      {
        <<: *hpa,
        spec:
          {
            <<: *onWeb,
            metrics: [{ type: ContainerResource, containerResource: { name: cpu, container: api, target: *percent } }],
          },
      }
    findings:
      - 'warn: HorizontalPodAutoscaler "web" cannot measure cpu utilization: Deployment "web" has no container "api"; name one of its containers, unless that one is injected'
  - name: an absolute target needs no request
    policy: *noDefaults
    state: [*web]
    object:
      {
        <<: *hpa,
        spec:
          {
            <<: *onWeb,
            metrics: [{ type: Resource, resource: { name: cpu, target: { type: AverageValue, averageValue: 1 } } }],
          },
      }
    findings: []
  - name: autoscaling/v1
    policy: *noDefaults
    state: [*web]
    object: { <<: *hpa, apiVersion: autoscaling/v1, spec: { <<: *onWeb, targetCPUUtilizationPercentage: 70 } }
    findings:
      - 'warn: HorizontalPodAutoscaler "web" cannot measure cpu utilization: container "app" of Deployment "web" requests no cpu; set resources.requests.cpu'
  - name: autoscaling/v1 with its only metric in the annotation
    policy: *noDefaults
    state: [*web]
    object:
      {
        <<: *hpa,
        apiVersion: autoscaling/v1,
        metadata: { name: web, annotations: { autoscaling.alpha.kubernetes.io/metrics: '[{"type":"External"}]' } },
        spec: { <<: *onWeb },
      }
    findings: []
  - name: a memory trigger in the older form
    policy: *noDefaults
    state: [{ <<: *web, spec: { template: { spec: { containers: [*app] } } } }]
    object: { <<: *scaled, spec: { <<: *onQueue, triggers: [{ type: memory, metadata: { type: Utilization } }] } }
    findings:
      - 'warn: ScaledObject "web" cannot measure memory utilization: container "app" of Deployment "web" requests no memory; set resources.requests.memory'
  - name: a queue trigger needs no request
    policy: *noDefaults
    state: [*web]
    object: *scaled
    findings: []
  - name: running Pods that predate the default
    state:
      [
        *web,
        {
          <<: *web,
          kind: ReplicaSet,
          metadata: { name: web-5d8f, ownerReferences: [{ kind: Deployment, name: web, controller: true }] },
        },
        {
          apiVersion: v1,
          kind: Pod,
          metadata:
            {
              name: a,
              labels: { app: web },
              ownerReferences: [{ kind: ReplicaSet, name: web-5d8f, controller: true }],
            },
          spec: *podSpec,
        },
      ]
    object: *hpa
    findings:
      - 'warn: HorizontalPodAutoscaler "web" cannot measure cpu utilization: Deployment "web" has 1 Pod created before it got a default cpu request; restart it, or set resources.requests.cpu'
  - name: a resource that the metrics API does not report
    state: [*web]
    object: { <<: *hpa, spec: { <<: *onWeb, metrics: [{ type: Resource, resource: { name: CPU, target: *percent } }] } }
    findings:
      - 'warn: HorizontalPodAutoscaler "web" cannot measure CPU utilization: resource metrics exist only for cpu and memory; name one of these, or use a custom metric'
  - name: the selector also matches Pods without a request
    policy: *noDefaults
    state:
      - &selecting
        <<: *web
        spec: { selector: { matchLabels: { app: web } }, template: { <<: *template, spec: { containers: [*app] } } }
      - &worker { <<: *web, metadata: { name: worker } }
    object: *hpa
    findings:
      - 'warn: HorizontalPodAutoscaler "web" cannot measure cpu utilization: container "app" of Deployment "worker" requests no cpu, and the selector of Deployment "web" matches those Pods too; give those Pods other labels, or set resources.requests.cpu'
  - name: those other Pods get our default request
    state: [*selecting, *worker]
    object: *hpa
    findings: []
  - name: Pods without a request that have other labels
    policy: *noDefaults
    state: [*selecting, { <<: *worker, spec: { template: { metadata: { labels: { app: worker } }, spec: *podSpec } } }]
    object: *hpa
    findings: []
