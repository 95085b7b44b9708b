cases:
  - name: the same check, however port and path are spelt
    pod:
      containers:
        - name: app
          ports: [{ name: http, containerPort: 8080 }]
          readinessProbe: { httpGet: { port: http } }
          livenessProbe: { httpGet: { port: 8080, path: / } }
    findings:
      - 'audit: container "app" uses the same check for liveness and readiness, so it is restarted when it is not ready; make the liveness probe check only the process itself, or raise its failureThreshold'
  - name: the same command
    pod:
      containers:
        - name: app
          readinessProbe: { exec: { command: [redis-cli, ping] } }
          livenessProbe: { exec: { command: [redis-cli, ping] } }
    findings:
      - 'audit: container "app" uses the same check for liveness and readiness, so it is restarted when it is not ready; make the liveness probe check only the process itself, or raise its failureThreshold'
  - name: another path passes
    pod:
      containers:
        - name: app
          readinessProbe: { httpGet: { port: 80, path: /ready } }
          livenessProbe: { httpGet: { port: 80, path: /live } }
    findings: []
  - name: so does a TCP check of the same port
    pod:
      containers:
        - name: app
          readinessProbe: { httpGet: { port: 80 } }
          livenessProbe: { tcpSocket: { port: 80 } }
    findings: []
  - name: so does another gRPC service
    pod:
      containers:
        - name: app
          readinessProbe: { grpc: { port: 90, service: ready } }
          livenessProbe: { grpc: { port: 90 } }
    findings: []
  - name: a more patient repeat passes
    pod:
      containers:
        - name: app
          readinessProbe: { httpGet: { port: 80 } }
          livenessProbe: { httpGet: { port: 80 }, failureThreshold: 6 }
    findings: []
  - name: more failures in less time are not more patient
    pod:
      containers:
        - name: app
          readinessProbe: { httpGet: { port: 80 } }
          livenessProbe: { httpGet: { port: 80 }, failureThreshold: 6, periodSeconds: 5 }
    findings:
      - 'audit: container "app" uses the same check for liveness and readiness, so it is restarted when it is not ready; make the liveness probe check only the process itself, or raise its failureThreshold'
  - name: the policy can forbid any repeat
    options: { allowPatientRepeat: false }
    pod:
      containers:
        - name: app
          readinessProbe: { httpGet: { port: 80 } }
          livenessProbe: { httpGet: { port: 80 }, failureThreshold: 6 }
    findings:
      - 'audit: container "app" uses the same check for liveness and readiness, so it is restarted when it is not ready; make the liveness probe check only the process itself'
  - name: a delay just over the limit
    pod:
      containers: [{ name: app, livenessProbe: { httpGet: { port: 80 }, initialDelaySeconds: 31 } }]
    findings:
      - 'audit: container "app" delays its liveness probe by 31s, above the policy''s 30s; replace the delay with a startupProbe'
  - name: a delay at the limit passes
    options: { maxInitialDelaySeconds: 60 }
    pod:
      containers: [{ name: app, livenessProbe: { httpGet: { port: 80 }, initialDelaySeconds: 60 } }]
    findings: []
  - name: so does one beside a startup probe
    pod:
      containers:
        - name: app
          startupProbe: { httpGet: { port: 80 } }
          livenessProbe: { httpGet: { port: 80 }, initialDelaySeconds: 90 }
    findings: []
  - name: shortening a long delay is not denied
    options: { mode: enforce }
    state:
      - apiVersion: apps/v1
        kind: Deployment
        metadata: { name: web }
        spec:
          template:
            spec:
              containers:
                - name: app
                  livenessProbe: { httpGet: { port: 80 }, initialDelaySeconds: 120 }
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: web }
      spec:
        template:
          spec:
            containers:
              - name: app
                livenessProbe: { httpGet: { port: 80 }, initialDelaySeconds: 90 }
    findings:
      - 'warn: container "app" delays its liveness probe by 90s, above the policy''s 30s; replace the delay with a startupProbe'
