range: &range { apiVersion: v1, kind: LimitRange, metadata: { name: caps } }
cases:
  - name: a bare container gets requests and no limits
    pod: { containers: [{ name: app }] }
    findings:
      - 'patch: container "app" has no requests.cpu or requests.memory; set your own values, or accept the defaults: 100m and 128Mi'
    patched: { spec: { containers: [{ resources: { requests: { cpu: 100m, memory: 128Mi }, limits: {} } }] } }
  - name: an explicit zero and a request taken from the limit stay
    pod: { containers: [{ name: app, resources: { requests: { cpu: 0 }, limits: { memory: 64Mi } } }] }
    findings: []
  - name: a default limit rises to an explicit request
    options: { limits: { cpu: 500m }, requests: { memory: none } }
    pod: { containers: [{ name: app, resources: { requests: { cpu: 700m } } }] }
    findings:
      - 'patch: container "app" has no limits.cpu; set your own values, or accept the defaults: 700m'
    patched: { spec: { containers: [{ resources: { limits: { cpu: 700m } } }] } }
  - name: a default request falls to the default limit
    options: { limits: { memory: 64Mi }, requests: { cpu: none } }
    pod: { containers: [{ name: app }] }
    findings:
      - 'patch: container "app" has no requests.memory or limits.memory; set your own values, or accept the defaults: 64Mi and 64Mi'
    patched: { spec: { containers: [{ resources: { requests: { memory: 64Mi }, limits: { memory: 64Mi } } }] } }
  - name: a LimitRange's default wins
    state: [{ <<: *range, spec: { limits: [{ type: Container, defaultRequest: { cpu: 50m, memory: 1Gi } }] } }]
    pod: { containers: [{ name: app }] }
    findings: []
  - name: containers share what a bound on the whole Pod leaves
    options: { requests: { memory: none } }
    state: [{ <<: *range, spec: { limits: [{ type: Pod, max: { cpu: 300m } }] } }]
    pod: { containers: [{ name: app, resources: { limits: { cpu: 200m } } }, { name: a }, { name: b }] }
    findings:
      - 'patch: container "a" has no requests.cpu; set your own values, or accept the defaults: 50m'
      - 'patch: container "b" has no requests.cpu; set your own values, or accept the defaults: 50m'
    patched:
      {
        spec:
          {
            containers:
              [
                { resources: { requests: { cpu: 200m } } },
                { resources: { requests: { cpu: 50m } } },
                { resources: { requests: { cpu: 50m } } },
              ],
          },
      }
  - name: a pod-level budget gets no container defaults
    options: { limits: { cpu: 2, memory: 2Gi } }
    pod: { resources: { limits: { cpu: 50m, memory: 64Mi } }, containers: [{ name: app }] }
    findings: []
  - name: in warn mode nothing is patched
    options: { mode: warn, requests: { memory: none } }
    pod: { containers: [{ name: app }] }
    findings:
      - 'warn: container "app" has no requests.cpu; set your own values, or accept the defaults: 100m'
  - name: an init container gets no more than the Pod costs without it
    options: { limits: { cpu: 500m } }
    pod:
      initContainers: [{ name: setup }]
      containers: [{ name: app, resources: { requests: { cpu: 10m, memory: 1Gi }, limits: { cpu: 20m } } }]
    findings:
      - 'patch: init container "setup" has no requests.cpu, requests.memory or limits.cpu; set your own values, or accept the defaults: 10m, 128Mi and 20m'
    patched:
      { spec: { initContainers: [{ resources: { requests: { cpu: 10m, memory: 128Mi }, limits: { cpu: 20m } } }] } }
  - name: the sidecars before an init container take from its room, and a larger init container adds to it
    options: { requests: { memory: none } }
    pod:
      initContainers:
        - { name: large, resources: { requests: { cpu: 80m } } }
        - { name: first }
        - { name: proxy, restartPolicy: Always, resources: { requests: { cpu: 30m } } }
        - { name: second }
      containers: [{ name: app, resources: { requests: { cpu: 10m } } }]
    findings:
      - 'patch: init container "first" has no requests.cpu; set your own values, or accept the defaults: 80m'
      - 'patch: init container "second" has no requests.cpu; set your own values, or accept the defaults: 50m'
    patched:
      {
        spec:
          {
            initContainers:
              [
                { name: large },
                { resources: { requests: { cpu: 80m } } },
                { name: proxy },
                { resources: { requests: { cpu: 50m } } },
              ],
          },
      }
  - name: beside a request of zero an init container states zero, which a quota accepts
    options: { requests: { memory: none } }
    pod: { initContainers: [{ name: setup }], containers: [{ name: app, resources: { requests: { cpu: 0 } } }] }
    findings:
      - 'patch: init container "setup" has no requests.cpu; set your own values, or accept the defaults: 0'
    patched: { spec: { initContainers: [{ resources: { requests: { cpu: '0' } } }] } }
  - name: an init container needs no share of a bound on the whole Pod
    options: { requests: { memory: none } }
    state: [{ <<: *range, spec: { limits: [{ type: Pod, max: { cpu: 200m } }] } }]
    pod: { initContainers: [{ name: setup }], containers: [{ name: app, resources: { limits: { cpu: 200m } } }] }
    findings:
      - 'patch: init container "setup" has no requests.cpu; set your own values, or accept the defaults: 100m'
    patched: { spec: { initContainers: [{ resources: { requests: { cpu: 100m } } }] } }
