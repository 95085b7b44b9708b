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
vpa:
  &vpa {
    apiVersion: autoscaling.k8s.io/v1,
    kind: VerticalPodAutoscaler,
    metadata: { name: web },
    spec: { targetRef: *target },
  }
cases:
  - name: a second HPA
    options: { mode: enforce }
    state: [*hpa]
    object: { <<: *hpa, metadata: { name: again } }
    findings:
      - 'deny: HorizontalPodAutoscaler "again" and HorizontalPodAutoscaler "web" both set the replicas of Deployment "web"; keep one and give it all the metrics'
  - name: an update of the only HPA
    state: [*hpa]
    object: { <<: *hpa, spec: { <<: *onWeb, maxReplicas: 9 } }
    findings: []
  - name: HPAs on different kinds of one name
    state: [*hpa]
    object:
      { <<: *hpa, metadata: { name: db }, spec: { <<: *onWeb, scaleTargetRef: { <<: *target, kind: StatefulSet } } }
    findings: []
  - name: an HPA that is being deleted
    state: [{ <<: *hpa, metadata: { name: old, deletionTimestamp: '2026-06-01T00:00:00Z' } }]
    object: *hpa
    findings: []
  - name: a ScaledObject after an HPA
    state: [*hpa]
    object: *scaled
    findings:
      - 'warn: ScaledObject "web" and HorizontalPodAutoscaler "web" both set the replicas of Deployment "web"; keep one and give it all the metrics, or let the ScaledObject take the HPA over with transfer-hpa-ownership'
  - name: an HPA after a ScaledObject, named once
    state: [*scaled, *kedaHpa]
    object: *hpa
    findings:
      - 'warn: HorizontalPodAutoscaler "web" and ScaledObject "web" both set the replicas of Deployment "web"; keep one and give it all the metrics, or let the ScaledObject take the HPA over with transfer-hpa-ownership'
  - name: KEDA's own HPA arrives
    state: [*scaled]
    object: *kedaHpa
    findings: []
  - name: a ScaledObject is applied again beside its HPA
    state: [*scaled, *kedaHpa]
    object: *scaled
    findings: []
  - name: an owner that does not exist excuses nothing
    state: [*hpa]
    object: *kedaHpa
    findings:
      - 'warn: HorizontalPodAutoscaler "keda-hpa-web" and HorizontalPodAutoscaler "web" both set the replicas of Deployment "web"; keep one and give it all the metrics'
  - name: a ScaledObject that takes the HPA over
    state: [*hpa]
    object:
      {
        <<: *scaled,
        metadata: { name: web, annotations: { scaledobject.keda.sh/transfer-hpa-ownership: 'true' } },
        spec: { <<: *onQueue, advanced: { horizontalPodAutoscalerConfig: { name: web } } },
      }
    findings: []
  - name: a VPA after an HPA on cpu
    options: { mode: enforce }
    state: [*hpa]
    object: *vpa
    findings:
      - 'warn: HorizontalPodAutoscaler "web" and VerticalPodAutoscaler "web" both scale Deployment "web" on cpu; leave cpu out of the VPA''s controlledResources, or set its updateMode to "Off"'
  - name: a cpu trigger after a VPA
    state: [*vpa]
    object: { <<: *scaled, spec: { <<: *onQueue, triggers: [{ type: cpu, metricType: Utilization }] } }
    findings:
      - 'warn: ScaledObject "web" and VerticalPodAutoscaler "web" both scale Deployment "web" on cpu; leave cpu out of the VPA''s controlledResources, or set its updateMode to "Off"'
  - name: a VPA beside a queue trigger
    state: [*scaled]
    object: *vpa
    findings: []
  - name: a VPA that only recommends
    state: [{ <<: *vpa, spec: { targetRef: *target, updatePolicy: { updateMode: 'Off' } } }]
    object: *hpa
    findings: []
  - name: a VPA that acts on new Pods
    state: [*hpa]
    object: { <<: *vpa, spec: { targetRef: *target, updatePolicy: { updateMode: Initial } } }
    findings:
      - 'warn: HorizontalPodAutoscaler "web" and VerticalPodAutoscaler "web" both scale Deployment "web" on cpu; leave cpu out of the VPA''s controlledResources, or set its updateMode to "Off"'
  - name: a VPA on memory alone
    state: [*hpa]
    object:
      {
        <<: *vpa,
        spec:
          {
            targetRef: *target,
            resourcePolicy: { containerPolicies: [{ containerName: '*', controlledResources: [memory] }] },
          },
      }
    findings: []
  - name: a VPA that is off for the only container
    state: [*hpa, *web]
    object:
      {
        <<: *vpa,
        spec: { targetRef: *target, resourcePolicy: { containerPolicies: [{ containerName: app, mode: 'Off' }] } },
      }
    findings: []
  - name: a VPA that is on for one container
    state: [*hpa, *web]
    object:
      {
        <<: *vpa,
        spec:
          {
            targetRef: *target,
            resourcePolicy: { containerPolicies: [{ containerName: '*', mode: 'Off' }, { containerName: app }] },
          },
      }
    findings:
      - 'warn: HorizontalPodAutoscaler "web" and VerticalPodAutoscaler "web" both scale Deployment "web" on cpu; leave cpu out of the VPA''s controlledResources, or set its updateMode to "Off"'
  - name: an absolute target beside a VPA
    state: [*vpa]
    object:
      {
        <<: *hpa,
        spec:
          {
            <<: *onWeb,
            metrics: [{ type: Resource, resource: { name: cpu, target: { type: AverageValue, averageValue: 1 } } }],
          },
      }
    findings:
      - 'warn: HorizontalPodAutoscaler "web" and VerticalPodAutoscaler "web" both scale Deployment "web" on cpu; leave cpu out of the VPA''s controlledResources, or set its updateMode to "Off"'
  - name: an absolute target may be allowed
    options: { allowAverageValue: true }
    state: [*vpa]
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
  - name: a second VPA
    state: [*vpa]
    object: { <<: *vpa, metadata: { name: again } }
    findings:
      - 'warn: VerticalPodAutoscaler "again" and VerticalPodAutoscaler "web" both set the requests of Deployment "web"; keep one and give it all the container policies'
  - name: a selector that also matches the Pods of another autoscaled workload
    options: { mode: enforce }
    state:
      - &wide { <<: *web, spec: { <<: *two, selector: { matchLabels: { app: web } } } }
      - *hpa
      - &canary
        <<: *web
        metadata: { name: canary }
        spec: &canarySpec
          selector: { matchLabels: &canaryLabels { app: web, track: canary } }
          template: { metadata: { labels: *canaryLabels }, spec: *podSpec }
    object: &canaryHpa
      <<: *hpa
      metadata: { name: canary }
      spec: { <<: *onWeb, scaleTargetRef: { <<: *target, name: canary } }
    findings:
      - &ambiguous 'warn: HorizontalPodAutoscaler "canary" and HorizontalPodAutoscaler "web" will not scale, as the selector of Deployment "web" also matches the Pods of Deployment "canary"; give each workload a label of its own in its selector and template'
  - name: the workload with the wide selector arrives last
    state: [*hpa, *canary, *canaryHpa]
    object: *wide
    findings: [*ambiguous]
  - name: an update that leaves the labels of such a workload alone
    state: [*wide, *hpa, *canary, *canaryHpa]
    object: { <<: *canary, spec: { <<: *canarySpec, replicas: 3 } }
    findings: []
  - name: a canary without an autoscaler
    state: [*wide, *canary]
    object: *hpa
    findings: []
  - name: a canary without Pods
    state: [*wide, *hpa, { <<: *canary, spec: { <<: *canarySpec, replicas: 0 } }]
    object: *canaryHpa
    findings: []
  - name: selectors that share a label and differ in another
    state:
      - <<: *web
        spec:
          selector: { matchLabels: &stableLabels { app: web, track: stable } }
          template: { metadata: { labels: *stableLabels }, spec: *podSpec }
      - *hpa
      - *canary
    object: *canaryHpa
    findings: []
