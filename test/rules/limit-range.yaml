range: &range { apiVersion: v1, kind: LimitRange, metadata: { name: caps } }
deployment: &deployment
  apiVersion: apps/v1
  kind: Deployment
  metadata: { name: web }
  spec: { template: { spec: { containers: [{ name: app, resources: { requests: { cpu: 700m } } }] } } }
lowDefault: &lowDefault { <<: *range, spec: { limits: [{ type: Container, default: { cpu: 500m } }] } }
cases:
  - name: a limit at the maximum passes
    state: [{ <<: *range, spec: { limits: [{ type: Container, max: { memory: 1.5Gi } }] } }]
    pod: { containers: [{ name: app, resources: { limits: { memory: 1536Mi } } }] }
    findings: []
  - name: a request above the policy's maximum
    options: { max: { cpu: 1 } }
    policy: { rules: { resource-defaults: { limits: { cpu: 500m } } } }
    pod: { containers: [{ name: app, resources: { requests: { cpu: 2 } } }] }
    findings:
      - 'deny: container "app" has cpu request 2, above the 1 maximum in the policy; lower the request and the limit to 1 or less'
  - name: the policy's maximum fills a missing limit
    options: { max: { cpu: 1 } }
    pod: { containers: [{ name: app }] }
    findings:
      - 'patch: container "app" has no limits.cpu; set your own values, or accept the policy''s bounds: 1'
    patched: { spec: { containers: [{ resources: { limits: { cpu: '1' } } }] } }
  - name: a native default limit below an explicit request
    state: [*lowDefault]
    object: *deployment
    findings:
      - 'deny: container "app" requests 700m of cpu, above its limit of 500m (the default of LimitRange "caps"); set the limit to 700m, or the request to 500m'
  - name: one of two defaults would do, so it is not certain
    state:
      [
        *lowDefault,
        { <<: *range, metadata: { name: roomy }, spec: { limits: [{ type: Container, default: { cpu: 1 } }] } },
      ]
    object: *deployment
    findings:
      - 'warn: container "app" requests 700m of cpu, above its limit of 500m (the default of LimitRange "caps") (depending on which LimitRange''s default is applied); set the limit to 700m, or the request to 500m'
  - name: a ratio
    options: { maxLimitRequestRatio: { cpu: 2 } }
    pod: { containers: [{ name: app, resources: { requests: { cpu: 100m }, limits: { cpu: 500m } } }] }
    findings:
      - 'deny: container "app" has cpu limit 500m and request 100m, above the maxLimitRequestRatio of 2 in the policy; lower the limit to 200m, or raise the request to 250m'
  - name: a sidecar takes the Pod over its maximum
    state: [{ <<: *range, spec: { limits: [{ type: Pod, max: { cpu: 1 } }] } }]
    pod:
      initContainers:
        [{ name: proxy, restartPolicy: Always, resources: { requests: { cpu: 100m }, limits: { cpu: 200m } } }]
      containers: [{ name: app, resources: { requests: { cpu: 100m }, limits: { cpu: 1 } } }]
    findings:
      - 'deny: the Pod as a whole has cpu limit 1200m, above the 1 maximum in LimitRange "caps"; lower it to 1 or less'
  - name: the policy's minimum lies above a native maximum
    options: { min: { memory: 200Mi } }
    state: [{ <<: *range, spec: { limits: [{ type: Container, max: { memory: 100Mi } }] } }]
    pod: { containers: [{ name: app, resources: { limits: { memory: 200Mi } } }] }
    findings:
      - 'deny: no container can meet both the 200Mi memory minimum in the policy and the 100Mi maximum in LimitRange "caps"; ask the cluster''s operators to change one of the two'
  - name: a new LimitRange names the workloads that it breaks
    state: [*deployment]
    object: *lowDefault
    findings:
      - 'warn: new Pods of Deployment "web" will be refused under this LimitRange; resize them before their next rollout or restart, or change the bounds and defaults'
