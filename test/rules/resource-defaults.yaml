range: &range { apiVersion: v1, kind: LimitRange, metadata: { name: caps } }
cases:
  - name: a bare container gets requests and no limits
    pod: { containers: [{ name: app }] }
    findings:
      - 'patch: container "app" has no requests.cpu or requests.memory; set your own, or take the defaults: 100m and 128Mi'
    patched: { spec: { containers: [{ resources: { requests: { cpu: 100m, memory: 128Mi }, limits: {} } }] } }
  - name: an explicit zero and a request taken from the limit stay
    pod: { containers: [{ name: app, resources: { requests: { cpu: 0 }, limits: { memory: 64Mi } } }] }
    findings: []
  - name: a default limit rises to an explicit request
    options: { limits: { cpu: 500m }, requests: { memory: none } }
    pod: { containers: [{ name: app, resources: { requests: { cpu: 700m } } }] }
    findings:
      - 'patch: container "app" has no limits.cpu; set your own, or take the defaults: 700m'
    patched: { spec: { containers: [{ resources: { limits: { cpu: 700m } } }] } }
  - name: a default request falls to the default limit
    options: { limits: { memory: 64Mi }, requests: { cpu: none } }
    pod: { containers: [{ name: app }] }
    findings:
      - 'patch: container "app" has no requests.memory or limits.memory; set your own, or take the defaults: 64Mi and 64Mi'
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
      - 'patch: container "a" has no requests.cpu; set your own, or take the defaults: 50m'
      - 'patch: container "b" has no requests.cpu; set your own, or take the defaults: 50m'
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
      - 'warn: container "app" has no requests.cpu; set your own, or take the defaults: 100m'
