promoting: &promoting { minimum: Guaranteed, promote: true }
cases:
  - name: default requests make a bare Pod Burstable
    pod: { containers: [{ name: app }] }
    findings: []
  - name: zero counts as unset
    pod: { containers: [{ name: app, resources: { requests: { cpu: 0, memory: 0 } } }] }
    findings:
      - 'deny: the Pod has QoS class BestEffort, below the required Burstable: it requests no cpu or memory; set a cpu or memory request above zero'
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
      - 'deny: the Pod has QoS class Burstable, below the required Guaranteed: init container "setup" has no cpu limit and init container "setup" has no memory limit; set cpu and memory limits equal to the requests on every container and init container'
  - name: pod-level resources alone decide
    options: { minimum: Guaranteed }
    pod: { resources: { limits: { cpu: 1, memory: 1Gi } }, containers: [{ name: app }] }
    findings: []
  - name: from 1.37 a pod-level limit follows from those of the containers
    kubernetesMinor: 37
    options: { minimum: Guaranteed }
    pod: &limitedContainer
      resources: { requests: { cpu: 1, memory: 1Gi } }
      containers: [{ name: app, resources: { limits: { cpu: 500m, memory: 512Mi } } }]
    findings: []
  - name: up to 1.36 it does not
    kubernetesMinor: 36
    options: { minimum: Guaranteed }
    pod: *limitedContainer
    findings:
      - 'deny: the Pod has QoS class Burstable, below the required Guaranteed: the Pod has no cpu limit and the Pod has no memory limit; set cpu and memory limits equal to the requests in spec.resources'
  - name: an empty spec.resources on a version that is not known
    pod: { resources: {}, containers: [{ name: app, resources: { requests: { cpu: 1, memory: 1Gi } } }] }
    findings:
      - 'warn: the Pod has QoS class BestEffort, below the required Burstable: an empty spec.resources hides the requests and limits of the containers (on Kubernetes 1.34 to 1.36); remove it'
  - name: on 1.33 the containers get defaults, as spec.resources is dropped
    kubernetesMinor: 33
    pod: { resources: { limits: { cpu: 1, memory: 1Gi } }, containers: [{ name: app }] }
    findings: []
  - name: promotion on 1.37 counts on the request that will be derived
    kubernetesMinor: 37
    options: { minimum: Guaranteed, promote: true }
    pod: { resources: { requests: { cpu: 1 }, limits: { memory: 1Gi } }, containers: [{ name: app }] }
    findings:
      - 'patch: the Pod has no limits.cpu; set your own limits, or accept limits equal to its requests: 1'
    patched: { spec: { resources: { limits: { cpu: '1', memory: 1Gi } } } }
  - name: promotion fills what is missing
    options: *promoting
    pod: { containers: [{ name: app, resources: { requests: { cpu: 250m } } }] }
    findings:
      - 'patch: container "app" has no requests.memory, limits.cpu or limits.memory; set your own values, or accept the values that make the Pod Guaranteed: 128Mi, 250m and 128Mi'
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
      - 'patch: the Pod has no limits.cpu or limits.memory; set your own limits, or accept limits equal to its requests: 1 and 1Gi'
    patched: { spec: { resources: { limits: { cpu: '1', memory: 1Gi } } } }
  - name: promotion changes no stated value
    options: *promoting
    pod: { containers: [{ name: app, resources: { requests: { cpu: 1 }, limits: { cpu: 2, memory: 1Gi } } }] }
    findings:
      - 'deny: the Pod has QoS class Burstable, below the required Guaranteed: container "app" has cpu request 1 but limit 2; set cpu and memory limits equal to the requests on every container and init container'
  - name: promotion gives an init container no more than the Pod costs
    options: *promoting
    pod:
      initContainers: [{ name: setup }]
      containers: [{ name: app, resources: { limits: { cpu: 10m, memory: 32Mi } } }]
    findings:
      - 'patch: init container "setup" has no requests.cpu, requests.memory, limits.cpu or limits.memory; set your own values, or accept the values that make the Pod Guaranteed: 10m, 32Mi, 10m and 32Mi'
    patched: { spec: { initContainers: [{ resources: { limits: { cpu: 10m, memory: 32Mi } } }] } }
  - name: values that nobody wrote are named with their sources
    options: { minimum: Guaranteed }
    policy: { rules: { resource-defaults: { limits: { cpu: 500m } } } }
    state:
      - apiVersion: v1
        kind: LimitRange
        metadata: { name: caps }
        spec: { limits: [{ type: Container, default: { memory: 1Gi }, defaultRequest: { memory: 64Mi } }] }
    pod: { containers: [{ name: app }] }
    findings:
      - 'deny: the Pod has QoS class Burstable, below the required Guaranteed: container "app" has cpu request 100m (the default of the policy''s resource-defaults) but limit 500m (the default of the policy''s resource-defaults) and container "app" has memory request 64Mi (the default of LimitRange "caps") but limit 1Gi (the default of LimitRange "caps"); set cpu and memory limits equal to the requests on every container and init container'
