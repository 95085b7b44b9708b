node: &node
  apiVersion: v1
  kind: Node
  metadata: { name: a, labels: { kubernetes.io/os: linux, disk: ssd } }
  status: { allocatable: { cpu: 4, memory: 8Gi, pods: 110 } }
neighbour: &neighbour
  apiVersion: v1
  kind: Pod
  metadata: { name: other }
  spec:
    nodeName: a
    priority: -10
    containers: [{ name: app, ports: [{ containerPort: 80, hostPort: 80 }], resources: { requests: { cpu: 3 } } }]
  status: { phase: Running }
settings: &settings
  apiVersion: v1
  kind: ConfigMap
  metadata: { name: settings }
  data: { app.conf: '' }
deployment: &deployment { apiVersion: apps/v1, kind: Deployment, metadata: { name: web } }
volumes: &volumes
  - { name: config, configMap: { name: settings } }
  - { name: key, secret: { secretName: key } }
  - { name: scratch, emptyDir: {} }

cases:
  - name: user 0 under runAsNonRoot, from either level
    pod:
      securityContext: { runAsNonRoot: true, runAsUser: 0 }
      initContainers: [{ name: chown, securityContext: { runAsUser: 0 } }]
      containers: [{ name: app, securityContext: { runAsNonRoot: true } }]
    findings:
      - 'warn: init container "chown" has runAsUser: 0 under the Pod''s runAsNonRoot: true, so it never starts (CreateContainerConfigError); give it another user, or set runAsNonRoot: false on the container'
      - 'warn: container "app" has the Pod''s runAsUser: 0 under runAsNonRoot: true, so it never starts (CreateContainerConfigError); give it another user, or set runAsNonRoot: false on the container'
  - name: a container's own settings win
    pod:
      securityContext: { runAsNonRoot: true, runAsUser: 0 }
      initContainers: [{ name: chown, securityContext: { runAsNonRoot: false } }]
      containers: [{ name: app, securityContext: { runAsUser: 1000 } }]
    findings: []
  - name: Windows has neither user numbers nor these command lines
    pod:
      nodeSelector: { kubernetes.io/os: windows }
      securityContext: { runAsNonRoot: true, runAsUser: 0 }
      containers: [{ name: app, command: [cmd /c start] }]
    findings: []
  - name: enforced, it still only warns
    options: { mode: enforce }
    pod: { containers: [{ name: app, securityContext: { runAsNonRoot: true, runAsUser: 0 } }] }
    findings:
      - 'warn: container "app" has runAsUser: 0 under runAsNonRoot: true, so it never starts (CreateContainerConfigError); give it another user, or set runAsNonRoot: false on the container'
  - name: a user that is still a variable is not judged
    pod: { containers: [{ name: app, securityContext: { runAsNonRoot: true, runAsUser: '${UID}' } }] }
    findings: []

  - name: a memory limit below what a runtime needs
    pod:
      containers:
        - { name: app, resources: { limits: { memory: 1Mi } } }
        - { name: small, resources: { limits: { memory: 6Mi } } }
        - { name: unlimited, resources: { limits: { memory: 0 } } }
    findings:
      - 'warn: container "app" has memory limit 1Mi, below the 6Mi that some container runtimes need to start it; raise the limit'
  - name: such a limit from a LimitRange
    state:
      - apiVersion: v1
        kind: LimitRange
        metadata: { name: caps }
        spec: { limits: [{ type: Container, default: { memory: 2Mi } }] }
    object: { <<: *deployment, spec: { template: { spec: { containers: [{ name: app }] } } } }
    findings:
      - 'warn: container "app" has memory limit 2Mi (the default of LimitRange "caps"), below the 6Mi that some container runtimes need to start it; raise the limit'
  - name: a leaner runtime
    options: { leastMemoryMi: 1 }
    pod: { containers: [{ name: app, resources: { limits: { memory: 1Mi } } }] }
    findings: []
  - name: a slip of unit is left to resource-units
    pod: { containers: [{ name: app, resources: { limits: { memory: 512m } } }] }
    findings: []

  - name: image names that cannot be parsed
    pod:
      containers:
        - { name: a, image: 'shop:' }
        - { name: b, image: example.com/Team/shop }
        - { name: c, image: 'https://me:secret@example.com/shop' }
        - { name: d, image: 'shop:1.0+build' }
        - { name: e, image: 'shop@sha256:abc' }
        - { name: f, image: '/shop:1' }
        - { name: g, image: 'shop:1:2' }
    findings:
      - 'warn: the image "shop:" of container "a" has an empty tag (InvalidImageName); add the tag'
      - 'warn: the image "example.com/Team/shop" of container "b" has capitals in its repository (InvalidImageName); write the repository in lower case'
      - 'warn: the image "...@example.com/shop" of container "c" is a URL (InvalidImageName); start it with the name of the registry'
      - 'warn: the image "shop:1.0+build" of container "d" has a malformed tag (InvalidImageName); use at most 128 letters, digits, dots, dashes and underscores in the tag'
      - 'warn: the image "shop@sha256:abc" of container "e" has a malformed digest (InvalidImageName); write @sha256: and all 64 hex digits'
      - 'warn: the image "/shop:1" of container "f" has a malformed repository (InvalidImageName); write it as registry/repository:tag'
      - 'warn: the image "shop:1:2" of container "g" has a malformed tag (InvalidImageName); use at most 128 letters, digits, dots, dashes and underscores in the tag'
  - name: a password in an image without a path is not quoted
    pod: { containers: [{ name: a, image: 'https://me:secret@example.com' }] }
    findings:
      - 'warn: the image "...@example.com" of container "a" is a URL (InvalidImageName); start it with the name of the registry'
  - name: image names that can
    pod:
      containers:
        - { name: a, image: 'Registry.Example.com:5000/a__b/c--d.e:V1_rc-2' }
        - { name: b, image: '[::1]:5000/shop' }
        - { name: c, image: 'shop:1@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef' }
        - { name: d, image: 'my_team/shop' }
        - { name: e, image: ' ' }
    findings: []

  - name: a command line or a flag in place of the program
    pod:
      containers:
        - { name: a, command: [npm start] }
        - { name: b, command: [/bin/sh -c, run] }
        - { name: c, command: [--port=80] }
        - name: d
          readinessProbe: { exec: { command: [test -f /ready] } }
          lifecycle: { postStart: { exec: { command: [/bin/sh /warm.sh] } } }
    findings:
      - 'warn: the command of container "a" has a whole command line as its first item, so its executable is not found; make each word a separate list item, or put sh and -c before it'
      - 'warn: the command of container "b" has a whole command line as its first item, so its executable is not found; make each word a separate list item, or put sh and -c before it'
      - 'warn: the command of container "c" starts with a flag, so its executable is not found; name the program first, or move the flags to args'
      - 'warn: the postStart hook of container "d" has a whole command line as its first item, so its executable is not found; make each word a separate list item, or put sh and -c before it'
      - 'warn: the readiness probe of container "d" has a whole command line as its first item, so its executable is not found; make each word a separate list item, or put sh and -c before it'
  - name: a script after the shell, and a path with a space
    pod:
      containers:
        - { name: a, command: [sh, -c, npm start] }
        - { name: b, command: [/opt/My App/run], args: [--port=80] }
    findings: []

  - name: the resources of a container that is not there
    pod:
      containers:
        - name: app
          env:
            - { name: OWN, valueFrom: { resourceFieldRef: { resource: limits.cpu } } }
            - { name: NAMED, valueFrom: { resourceFieldRef: { containerName: app, resource: limits.cpu } } }
            - { name: CPUS, valueFrom: { resourceFieldRef: { containerName: main, resource: limits.cpu } } }
          volumeMounts: [{ name: info, mountPath: /info }]
      volumes:
        - { name: info, downwardAPI: &info { items: [{ path: cpu, resourceFieldRef: { containerName: main } }] } }
        - { name: unmounted, downwardAPI: *info }
    findings:
      - 'warn: variable CPUS of container "app" reads the resources of container "main", which the Pod does not have; correct containerName'
      - 'warn: volume "info" reads the resources of container "main", which the Pod does not have; correct containerName'
  - name: an injected container is there
    policy: { injectedContainers: [{ containers: [{ name: proxy }] }] }
    object:
      <<: *deployment
      spec:
        template:
          spec:
            containers:
              [{ name: app, env: [{ name: CPUS, valueFrom: { resourceFieldRef: { containerName: proxy } } }] }]
    findings: []

  - name: mounts that the runtime cannot make
    pod:
      volumes: *volumes
      containers:
        - { name: a, volumeMounts: [{ name: scratch, mountPath: / }] }
        - { name: b, volumeMounts: [{ name: config, mountPath: /etc/ }] }
        - name: c
          volumeMounts: [{ name: config, mountPath: /app }, { name: key, mountPath: /app/tls/key, subPath: key }]
    findings:
      - 'warn: container "a" mounts volume "scratch" over its whole file system, so it cannot start; mount it in a folder'
      - 'warn: container "b" mounts volume "config" read-only over /etc, where the runtime has to create hosts and resolv.conf, so it cannot start; mount it in a folder of its own, or mount single files with subPath'
      - 'warn: container "c" mounts the file /app/tls/key inside the read-only volume "config", so it cannot start (not a directory); combine both in one projected volume, or mount the file elsewhere'
  - name: a folder inside a ConfigMap, and a file inside a writable volume
    pod:
      volumes: *volumes
      containers:
        - { name: a, volumeMounts: [{ name: config, mountPath: /app }, { name: key, mountPath: /app/tls }] }
        - name: b
          volumeMounts:
            - { name: config, mountPath: /app }
            - { name: scratch, mountPath: /app/tls }
            - { name: key, mountPath: /app/tls/key, subPath: key }
            - { name: key, mountPath: /application/key, subPath: key }
        - { name: c, volumeMounts: [{ name: scratch, mountPath: /etc }] }
        - { name: d, volumeMounts: [{ name: key, mountPath: /tls }, { name: key, mountPath: /tls/key, subPath: key }] }
    findings: []
  - name: a subPathExpr with a variable that is not set
    pod:
      volumes: *volumes
      containers: [{ name: app, volumeMounts: [{ name: scratch, mountPath: /logs, subPathExpr: $(POD_NAME) }] }]
    findings:
      - 'warn: container "app" has no value for the variable POD_NAME in a subPathExpr, so it never starts (CreateContainerConfigError); set it in the container''s env'
  - name: one that is set, escaped, or may come from envFrom
    pod:
      volumes: *volumes
      containers:
        - name: a
          env: [{ name: POD_NAME, valueFrom: { fieldRef: { fieldPath: metadata.name } } }]
          volumeMounts: [{ name: scratch, mountPath: /logs, subPathExpr: $(POD_NAME)/$$(OTHER) }]
        - name: b
          envFrom: [{ configMapRef: { name: settings } }]
          volumeMounts: [{ name: scratch, mountPath: /logs, subPathExpr: $(POD_NAME) }]
    findings: []
  - name: media of an emptyDir
    pod:
      volumes:
        - { name: a, emptyDir: { medium: memory } }
        - { name: b, emptyDir: { medium: HugePages } }
        - { name: c, emptyDir: { medium: Memory } }
        - { name: unmounted, emptyDir: { medium: disk } }
      containers:
        - {
            name: app,
            volumeMounts: [{ name: a, mountPath: /a }, { name: b, mountPath: /b }, { name: c, mountPath: /c }],
          }
    findings:
      - 'warn: volume "a" has the unknown medium "memory", so it is never mounted (FailedMount); write Memory, or remove medium to use the disk'
      - 'warn: volume "b" has the medium HugePages, but the Pod asks for no huge pages, so it is never mounted (FailedMount); add a limit such as hugepages-2Mi, or use the medium Memory'
  - name: huge pages that the Pod asks for
    pod:
      volumes: [{ name: b, emptyDir: { medium: HugePages-2Mi } }]
      containers:
        - { name: app, volumeMounts: [{ name: b, mountPath: /b }], resources: { limits: { hugepages-2Mi: 2Mi } } }
    findings: []

  - name: a file that is mounted without subPath
    state: [*settings]
    pod:
      volumes: *volumes
      containers: [{ name: app, volumeMounts: [{ name: config, mountPath: /etc/app.conf }] }]
    findings:
      - 'warn: container "app" mounts volume "config" as a folder at /etc/app.conf, where it most likely needs a file; add subPath: app.conf'
  - name: a subPath that names no key, while a key is left over
    state: [*settings]
    pod:
      volumes: *volumes
      containers: [{ name: app, volumeMounts: [{ name: config, mountPath: /etc/app.conf, subPath: main.conf }] }]
    findings:
      - 'warn: container "app" mounts "main.conf" of volume "config", which has no such file, so /etc/app.conf becomes an empty folder; correct subPath, as nothing mounts "app.conf"'
  - name: a subPath that names the key of an item, and not its path
    pod:
      volumes: [{ name: key, secret: { secretName: key, items: [{ key: tls.key, path: server.key }] } }]
      containers: [{ name: app, volumeMounts: [{ name: key, mountPath: /tls.key, subPath: tls.key }] }]
    findings:
      - 'warn: container "app" mounts "tls.key" of volume "key", which has no such file, so /tls.key becomes an empty folder; correct subPath, as nothing mounts "server.key"'
  - name: a further file that only some settings bring, and a folder of items
    state: [*settings]
    pod:
      volumes:
        - { name: config, configMap: { name: settings } }
        - { name: key, secret: { secretName: key, items: [{ key: a, path: tls/a }, { key: b, path: b }] } }
      containers:
        - name: app
          volumeMounts:
            - { name: config, mountPath: /etc/app.conf, subPath: ./app.conf }
            - { name: config, mountPath: /etc/extra.conf, subPath: extra.conf }
            - { name: key, mountPath: /tls, subPath: tls }
    findings: []

  - name: probes that cannot reach the program
    pod:
      containers:
        - name: app
          ports: [{ name: game, containerPort: 7777, protocol: UDP }]
          startupProbe: { httpGet: { host: 127.0.0.1, port: 8080 } }
          readinessProbe: { tcpSocket: { port: game } }
          livenessProbe: { tcpSocket: { port: 7777 } }
    findings:
      - 'warn: the startup probe of container "app" has the host 127.0.0.1, which is the Node and not the Pod; remove host, or use an exec probe if the program listens only on loopback'
      - 'warn: the readiness probe of container "app" connects by TCP to port 7777, which is declared only for UDP; use an exec probe or a TCP port, or declare this port for TCP too if it is served'
      - 'warn: the liveness probe of container "app" connects by TCP to port 7777, which is declared only for UDP; use an exec probe or a TCP port, or declare this port for TCP too if it is served'
  - name: a port for both protocols, DNS, and loopback on the host's network
    pod:
      hostNetwork: true
      containers:
        - name: app
          ports:
            - { name: game, containerPort: 7777, protocol: UDP }
            - { containerPort: 7777 }
            - { containerPort: 53, protocol: UDP }
          startupProbe: { httpGet: { host: 127.0.0.1, port: 8080 } }
          readinessProbe: { tcpSocket: { port: game } }
          livenessProbe: { tcpSocket: { port: 53 } }
    findings: []

  - name: a sysctl of the whole Node, beside those that a kubelet may allow
    pod:
      securityContext:
        sysctls: [{ name: vm.max_map_count }, { name: net.core.somaxconn }, { name: kernel/shmmax }]
      containers: [{ name: app }]
    findings:
      - 'warn: the sysctl vm.max_map_count applies to the whole Node, so no kubelet lets a Pod set it (SysctlForbidden); set it on the Nodes, or from a privileged init container'
  - name: a full hostname of 65 characters
    object: &long-named
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: { name: orders-database-primary }
      spec:
        serviceName: orders-hosted
        template: { spec: { setHostnameAsFQDN: true, containers: [{ name: app }] } }
    findings:
      - "warn: the Pod's hostname with .orders-hosted.default.svc.cluster.local has at least 65 characters, but Linux allows 64 (FailedCreatePodSandBox); shorten the name or the subdomain, or remove setHostnameAsFQDN"
  - name: and of 64
    options: { clusterDomain: cluster.home }
    object: *long-named
    findings: []
  - name: a system that no Node runs
    state: [*node]
    pod: { os: { name: windows }, containers: [{ name: app }] }
    findings:
      - 'warn: the Pod is for windows, but every Node that it can land on runs linux and will reject it; correct it, or select and tolerate Nodes with the label kubernetes.io/os=windows'
  - name: a system that some Node runs
    state: [*node, { apiVersion: v1, kind: Node, metadata: { name: b, labels: { kubernetes.io/os: windows } } }]
    pod: { os: { name: windows }, containers: [{ name: app }] }
    findings: []

  - name: nodeName of no Node
    state: [*node]
    pod: { nodeName: b, containers: [{ name: app }] }
    findings:
      - 'warn: nodeName is "b", but there is no such Node, so the Pod stays Pending until it is deleted; correct or remove nodeName'
  - name: nodeName without known Nodes
    pod: { nodeName: b, containers: [{ name: app }] }
    findings: []
  - name: a Node that the Pod does not select
    state: [*node]
    pod: { nodeName: a, nodeSelector: { disk: hdd }, containers: [{ name: app }] }
    findings:
      - 'warn: nodeName is "a", but that Node lacks the label disk=hdd, so its kubelet will reject the Pod; correct the nodeSelector, or replace nodeName with a nodeSelector'
  - name: a NoExecute taint
    state: [{ <<: *node, spec: { taints: [{ key: reserved, effect: NoExecute }] } }]
    pod: { nodeName: a, containers: [{ name: app }] }
    findings:
      - 'warn: nodeName is "a", but that Node has the taint reserved:NoExecute, so its kubelet will reject the Pod; add the toleration {key: reserved, operator: Exists, effect: NoExecute}, or replace nodeName with a nodeSelector'
  - name: a kubelet minds no cordon, NoSchedule taint or unknown device, and a Pod is not in its own way
    state: [{ <<: *node, spec: { unschedulable: true, taints: [{ key: reserved, effect: NoSchedule }] } }]
    pod:
      nodeName: a
      containers:
        - name: app
          ports: [{ containerPort: 80, hostPort: 80 }]
          resources: { limits: { cpu: 4, example.com/dongle: 1 } }
    findings: []
  - name: a kubelet does not preempt
    state: [*node, *neighbour]
    pod: { nodeName: a, containers: [{ name: app, resources: { requests: { cpu: 2 } } }] }
    findings:
      - 'warn: nodeName is "a", but that Node has at most 1 cpu left to request (2 needed), so its kubelet will reject the Pod; lower the Pod''s cpu request, or replace nodeName with a nodeSelector'
  - name: except for a critical Pod
    state: [*node, *neighbour]
    pod:
      nodeName: a
      priorityClassName: system-node-critical
      containers: [{ name: app, resources: { requests: { cpu: 2 } } }]
    findings: []
  - name: a host port that is taken
    state: [*node, *neighbour]
    pod: { nodeName: a, containers: [{ name: app, ports: [{ containerPort: 80, hostPort: 80 }] }] }
    findings:
      - 'warn: nodeName is "a", but that Node has host port 80/TCP in use, so its kubelet will reject the Pod; use a Service in place of the host port, or replace nodeName with a nodeSelector'
  - name: more replicas than the Node holds
    state: [*node]
    object:
      <<: *deployment
      spec:
        replicas: 3
        template: &pinned { spec: { nodeName: a, containers: [{ name: app, resources: { requests: { cpu: 2 } } }] } }
    findings:
      - 'warn: nodeName is "a", but that Node has no cpu left to request (2 needed), so its kubelet will reject 1 of 3 Pods; replace nodeName with a nodeSelector'
  - name: as many as it holds
    state: [*node]
    object: { <<: *deployment, spec: { replicas: 2, template: *pinned } }
    findings: []
  - name: a rollout that has to surge on a full Node
    state:
      - *node
      - &running
        <<: *deployment
        spec:
          selector: { matchLabels: { app: web } }
          template: { spec: { nodeName: a, containers: [{ name: app, resources: { requests: { cpu: 3 } } }] } }
      - &its-pod
        <<: *neighbour
        metadata:
          name: web-1-a
          labels: { app: web, pod-template-hash: '1' }
          ownerReferences: [{ apiVersion: apps/v1, kind: ReplicaSet, name: web-1, controller: true }]
    object: { <<: *deployment, spec: { selector: { matchLabels: { app: web } }, template: *pinned } }
    findings:
      - 'warn: nodeName is "a", but that Node has at most 1 cpu left to request (2 needed), so its kubelet will reject the first new Pod of the rollout; lower the Pod''s cpu request, or replace nodeName with a nodeSelector'
  - name: one that recreates its Pod
    state: [*node, *running, *its-pod]
    object:
      <<: *deployment
      spec: { selector: { matchLabels: { app: web } }, strategy: { type: Recreate }, template: *pinned }
    findings: []
  - name: a workload's own Pods are not in its way
    state: [*node, *running, *its-pod]
    object: *running
    findings: []
  - name: two containers with one port
    pod: &one-port
      containers:
        - &server { name: app, image: shop, ports: [{ containerPort: 8080 }] }
        - &admin { name: admin, image: console, ports: [{ containerPort: 8080, protocol: TCP }] }
    findings:
      - 'warn: container "app" and container "admin" both declare port 8080/TCP and share the Pod''s network, so if both listen on it, one fails (address already in use); move one program to another port, or declare the port only where it is served'
  - name: a sidecar runs beside the containers
    pod: { initContainers: [{ <<: *admin, restartPolicy: Always }], containers: [*server] }
    findings:
      - 'warn: sidecar "admin" and container "app" both declare port 8080/TCP and share the Pod''s network, so if both listen on it, one fails (address already in use); move one program to another port, or declare the port only where it is served'
  - name: an init container does not, and UDP is another port
    pod:
      initContainers: [*admin]
      containers: [*server, { name: stats, ports: [{ containerPort: 8080, protocol: UDP }] }]
    findings: []
  - name: a worker with a copy of the server's block
    pod: { containers: [*server, { <<: *server, name: worker, args: [work] }] }
    findings: []
  - name: a proxy on the Pod's address, before a server on loopback
    pod: { containers: [{ <<: *server, args: ['--listen=127.0.0.1:8080'] }, *admin] }
    findings: []
  - name: a port that is declared again for a probe's sake
    pod:
      containers:
        - { <<: *server, ports: &named-port [{ name: http, containerPort: 8080 }] }
        - { <<: *admin, ports: *named-port, readinessProbe: { httpGet: { port: http } } }
    findings: []
  - name: a ready Pod shows that only one of them listens
    state:
      - &ready-member
        apiVersion: v1
        kind: Pod
        metadata:
          name: db-0
          ownerReferences: [{ apiVersion: apps/v1, kind: StatefulSet, name: db, controller: true }]
        spec: *one-port
        status: { phase: Running, conditions: [{ type: Ready, status: 'True' }] }
    object:
      &set { apiVersion: apps/v1, kind: StatefulSet, metadata: { name: db }, spec: { template: { spec: *one-port } } }
    findings: []
  - name: one from before the second container shows nothing
    state: [{ <<: *ready-member, spec: { containers: [*server] } }]
    object: *set
    findings:
      - 'warn: container "app" and container "admin" both declare port 8080/TCP and share the Pod''s network, so if both listen on it, one fails (address already in use); move one program to another port, or declare the port only where it is served'
  - name: a flag moves the health checks away from the probe
    pod:
      containers:
        - &operator
          name: app
          args: ['--health-probe-bind-address=:9440']
          ports: [{ name: health, containerPort: 8081 }]
          livenessProbe: { httpGet: { path: /healthz, port: health } }
    findings:
      - 'warn: the liveness probe of container "app" uses port 8081, but --health-probe-bind-address puts the health checks on 9440, so it most likely fails; use the same port in the flag and in the probes'
  - name: the last flag counts, also with its value apart
    pod: { containers: [{ <<: *operator, args: [--health-addr, ':8082', --health-addr, '0.0.0.0:9440'] }] }
    findings:
      - 'warn: the liveness probe of container "app" uses port 8081, but --health-addr puts the health checks on 9440, so it most likely fails; use the same port in the flag and in the probes'
  - name: flags that agree, are not known, or may open the probe's port too
    pod:
      containers:
        - { <<: *operator, ports: [{ name: health, containerPort: 9440 }] }
        - {
            name: b,
            args: ['--health-probe-bind-address=:$(PORT)'],
            livenessProbe: { httpGet: { path: /healthz, port: 81 } },
          }
        - {
            name: c,
            args: ['--health-addr=:92', '--metrics-addr=:82'],
            livenessProbe: { httpGet: { path: /healthz, port: 82 } },
          }
        - { name: d, args: ['--health-addr=:93'], livenessProbe: { httpGet: { path: /metrics, port: 83 } } }
    findings: []
  - name: a proxy may answer the probe
    pod:
      containers:
        - { <<: *operator, ports: [], livenessProbe: { httpGet: { path: /healthz, port: 8080 } } }
        - *admin
    findings: []
  - name: a Secret where the API token goes
    pod: &over-token
      automountServiceAccountToken: true
      volumes: *volumes
      containers: &at-run-secrets [{ name: app, volumeMounts: [&run-secrets { name: key, mountPath: /run/secrets/ }] }]
    findings:
      - 'warn: container "app" mounts volume "key" read-only at /run/secrets, where the API token goes if the image links /var/run to /run, so it most likely cannot start; mount it in a folder of its own, such as /run/secrets/key'
  - name: the token comes from the account
    state: [&account { apiVersion: v1, kind: ServiceAccount, metadata: { name: shop } }]
    pod: &of-account { serviceAccountName: shop, volumes: *volumes, containers: *at-run-secrets }
    findings:
      - 'warn: container "app" mounts volume "key" read-only at /run/secrets, where the API token goes if the image links /var/run to /run, so it most likely cannot start; mount it in a folder of its own, such as /run/secrets/key'
  - name: an account that gives none
    state: [{ <<: *account, automountServiceAccountToken: false }]
    pod: *of-account
    findings: []
  - name: an account that is not there yet
    pod: *of-account
    findings: []
  - name: the policy takes the default account's token
    state: &default-account
      - { <<: *account, metadata: { name: default } }
      - { apiVersion: v1, kind: Namespace, metadata: { name: default } }
    object:
      &by-default { <<: *deployment, spec: { template: { spec: { volumes: *volumes, containers: *at-run-secrets } } } }
    findings: []
  - name: unless it only warns of it
    policy: { rules: { service-account-token: { mode: warn } } }
    state: *default-account
    object: *by-default
    findings:
      - 'warn: container "app" mounts volume "key" read-only at /run/secrets, where the API token goes if the image links /var/run to /run, so it most likely cannot start; mount it in a folder of its own, such as /run/secrets/key'
  - name: another volume behind the same link
    pod:
      automountServiceAccountToken: false
      volumes: *volumes
      containers:
        [{ name: app, volumeMounts: [{ name: key, mountPath: /run }, { name: scratch, mountPath: /var/run/app }] }]
    findings:
      - 'warn: container "app" mounts volume "key" read-only at /run, where /var/run/app goes if the image links /var/run to /run, so it most likely cannot start; mount it in a folder of its own, such as /run/key'
  - name: mounts that leave room for the token
    pod:
      <<: *over-token
      containers:
        - { name: beside, volumeMounts: [{ name: key, mountPath: /run/secrets/key }] }
        - { name: writable, volumeMounts: [{ name: scratch, mountPath: /run/secrets }] }
        - { name: as-written, volumeMounts: [{ name: config, mountPath: /var/run/secrets }] }
        - { name: between, volumeMounts: [*run-secrets, { name: scratch, mountPath: /run/secrets/kubernetes.io }] }
        - { name: link-hidden, volumeMounts: [*run-secrets, { name: scratch, mountPath: /var }] }
    findings: []
  - name: a ready Pod shows that the image has no such link
    state:
      - <<: *ready-member
        spec:
          containers:
            - name: app
              volumeMounts: [*run-secrets, { name: token, mountPath: /var/run/secrets/kubernetes.io/serviceaccount }]
    object: { <<: *set, spec: { template: { spec: *over-token } } }
    findings: []
