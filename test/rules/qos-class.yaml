promoting: &promoting { minimum: Guaranteed, promote: true }
cases:
  - name: default requests make a bare Pod Burstable
    pod: { containers: [{ name: app }] }
    findings: []
  - name: zero counts as unset
    pod: { containers: [{ name: app, resources: { requests: { cpu: 0, memory: 0 } } }] }
    findings:
      - 'deny: the Pod is BestEffort, below the required Burstable: it asks for no cpu or memory; set a cpu or memory request above zero'
  - name: equal values in other units are Guaranteed
    options: { minimum: Guaranteed }
    pod:
      {
        containers:
          [{ name: app, resources: { requests: { cpu: 0.5, memory: 1.5Gi }, limits: { cpu: 500m, memory: 1536Mi } } }],
      }
    findings: []
  - name: one bare init container spoils it
    options: { minimum: Guaranteed }
    pod:
      initContainers: [{ name: setup }]
      containers: [{ name: app, resources: { limits: { cpu: 1, memory: 1Gi } } }]
    findings:
      - 'deny: the Pod is Burstable, below the required Guaranteed: init container "setup" has no cpu limit and init container "setup" has no memory limit; set cpu and memory limits equal to the requests on every container, init containers too'
  - name: pod-level resources alone decide
    options: { minimum: Guaranteed }
    pod: { resources: { limits: { cpu: 1, memory: 1Gi } }, containers: [{ name: app }] }
    findings: []
  - name: promotion fills what is missing
    options: *promoting
    pod: { containers: [{ name: app, resources: { requests: { cpu: 250m } } }] }
    findings:
      - 'patch: container "app" has no requests.memory, limits.cpu or limits.memory; set your own, or take the values that make the Pod Guaranteed: 128Mi, 250m and 128Mi'
    patched:
      {
        spec:
          {
            containers:
              [{ resources: { requests: { cpu: 250m, memory: 128Mi }, limits: { cpu: 250m, memory: 128Mi } } }],
          },
      }
  - name: promotion of pod-level requests
    options: *promoting
    pod: { resources: { requests: { cpu: 1, memory: 1Gi } }, containers: [{ name: app }] }
    findings:
      - 'patch: the Pod has no limits.cpu or limits.memory; set your own, or take its requests: 1 and 1Gi'
    patched: { spec: { resources: { limits: { cpu: '1', memory: 1Gi } } } }
  - name: promotion changes no stated value
    options: *promoting
    pod: { containers: [{ name: app, resources: { requests: { cpu: 1 }, limits: { cpu: 2, memory: 1Gi } } }] }
    findings:
      - 'deny: the Pod is Burstable, below the required Guaranteed: container "app" has cpu request 1 but limit 2; set cpu and memory limits equal to the requests on every container, init containers too'
