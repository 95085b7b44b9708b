a1: &a1 { apiVersion: v1, kind: Node, metadata: { name: a1, labels: { kubernetes.io/hostname: a1, zone: a } } }
a2: &a2 { <<: *a1, metadata: { name: a2, labels: { kubernetes.io/hostname: a2, zone: a } } }
b1: &b1 { <<: *a1, metadata: { name: b1, labels: { kubernetes.io/hostname: b1, zone: b } } }
taintedB1: &taintedB1 { <<: *b1, spec: { taints: [{ key: gpu, effect: NoSchedule }] } }
app: &app { containers: [{ name: app }] }
web: &web { labels: { app: web } }
webByZone: &webByZone { topologyKey: zone, labelSelector: { matchLabels: { app: web } } }
apart:
  &apart { <<: *app, affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [*webByZone] } } }
together:
  &together { <<: *app, affinity: { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [*webByZone] } } }
spread: &spread { <<: *webByZone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule }
onPort: &onPort { containers: [{ name: app, ports: [{ containerPort: 8443, hostPort: 443 }] }] }
deployment: &deployment { apiVersion: apps/v1, kind: Deployment, metadata: { name: web } }
pod: &pod { apiVersion: v1, kind: Pod, metadata: { name: other } }
running: &running
  - *a1
  - { <<: *deployment, spec: { template: { metadata: *web, spec: *app } } }
  - apiVersion: apps/v1
    kind: ReplicaSet
    metadata: { name: web-1, ownerReferences: [{ kind: Deployment, name: web, controller: true }] }
  - <<: *pod
    metadata:
      name: web-1-a
      labels: { app: web, pod-template-hash: '1' }
      ownerReferences: [{ kind: ReplicaSet, name: web-1, controller: true }]
    spec: { <<: *onPort, nodeName: a1 }
cases:
  - name: three replicas in two zones
    state: [*a1, *a2, *b1]
    object: { <<: *deployment, spec: { replicas: 3, template: { metadata: *web, spec: *apart } } }
    findings:
      - 'warn: only 2 of 3 replicas can be scheduled: 3 Nodes are ruled out by anti-affinity to app=web in the same zone; lower replicas to 2, make the anti-affinity preferred, or add a Node if none is coming'
  - name: as many zones as replicas leave none for the next rollout
    state: [*a1, *a2, *b1]
    object: &twoApart { <<: *deployment, spec: { replicas: 2, template: { metadata: *web, spec: *apart } } }
    findings:
      - 'warn: the next rollout will stall, as no old Pod may stop and no Node can run a new one beside 2 replicas: 3 Nodes are ruled out by anti-affinity to app=web in the same zone; set maxUnavailable to 1, make the anti-affinity preferred, or add a Node if none is coming'
  - name: unless an old Pod may stop first
    state: [*a1, *a2, *b1]
    object:
      <<: *deployment
      spec:
        replicas: 2
        strategy: { rollingUpdate: { maxUnavailable: 1 } }
        template: { metadata: *web, spec: *apart }
    findings: []
  - name: as in a StatefulSet
    state: [*a1, *a2, *b1]
    object: { <<: *twoApart, kind: StatefulSet }
    findings: []
  - name: or an autoscaler can add a place
    policy: { rules: { node-fit: { nodePools: [{ labels: { zone: c } }] } } }
    state: [*a1, *b1]
    object: *twoApart
    findings: []
  - name: or the anti-affinity holds only within a revision
    state: [*a1, *b1]
    object:
      <<: *deployment
      spec:
        replicas: 2
        template:
          metadata: *web
          spec:
            <<: *app
            affinity:
              podAntiAffinity:
                requiredDuringSchedulingIgnoredDuringExecution:
                  [{ <<: *webByZone, matchLabelKeys: [pod-template-hash] }]
    findings: []
  - name: a host port with a Node to spare
    state: [*a1, *a2, *b1]
    object: &twoOnPort { <<: *deployment, spec: { replicas: 2, template: { metadata: *web, spec: *onPort } } }
    findings: []
  - name: a host port on every Node
    state: [*a1, *b1]
    object: *twoOnPort
    findings:
      - 'warn: the next rollout will stall, as no old Pod may stop and no Node can run a new one beside 2 replicas: 2 Nodes have host port 443/TCP in use; set maxUnavailable to 1, use a Service in place of the host port, or add a Node if none is coming'
  - name: Nodes without the key are in no zone, and take any number
    state: [{ <<: *a1, metadata: { name: bare } }]
    object: { <<: *deployment, spec: { replicas: 3, template: { metadata: *web, spec: *apart } } }
    findings: []
  - name: a third zone that an autoscaler can add
    policy: { rules: { node-fit: { nodePools: [{ labels: { zone: c } }] } } }
    state: [*a1, *b1]
    object: { <<: *deployment, kind: StatefulSet, spec: { replicas: 3, template: { metadata: *web, spec: *apart } } }
    findings: []
  - name: more Nodes in the same zone do not help
    policy: { rules: { node-fit: { nodePools: [{ labels: { zone: a } }] } } }
    state: [*a1, *b1]
    object: { <<: *deployment, spec: { replicas: 3, template: { metadata: *web, spec: *apart } } }
    findings:
      - 'warn: only 2 of 3 replicas can be scheduled: 2 Nodes are ruled out by anti-affinity to app=web in the same zone; lower replicas to 2, make the anti-affinity preferred, or add a Node if none is coming'
  - name: no Node at all is left to node-fit
    state: [*taintedB1]
    object: { <<: *deployment, spec: { replicas: 3, template: { metadata: *web, spec: *apart } } }
    findings: []
  - name: a zone whose only Node is tainted still counts for a spread
    state: [*a1, *taintedB1]
    object:
      <<: *deployment
      spec: { replicas: 4, template: { metadata: *web, spec: { <<: *app, topologySpreadConstraints: [*spread] } } }
    findings:
      - 'warn: only 1 of 4 replicas can be scheduled: 1 Node would exceed maxSkew 1 over zone and 1 has the taint gpu:NoSchedule; lower replicas to 1, set nodeTaintsPolicy: Honor, or add a Node if none is coming'
  - name: unless the spread honours taints
    state: [*a1, *taintedB1]
    object:
      <<: *deployment
      spec:
        replicas: 4
        template:
          { metadata: *web, spec: { <<: *app, topologySpreadConstraints: [{ <<: *spread, nodeTaintsPolicy: Honor }] } }
    findings: []
  - name: fewer zones than minDomains
    state: [*a1, *b1]
    object:
      <<: *deployment
      spec:
        replicas: 3
        template: { metadata: *web, spec: { <<: *app, topologySpreadConstraints: [{ <<: *spread, minDomains: 3 }] } }
    findings:
      - 'warn: only 2 of 3 replicas can be scheduled: 2 Nodes would exceed maxSkew 1 over zone (minDomains is 3, with 2 found); lower replicas to 2, lower minDomains, or add a Node if none is coming'
  - name: a topology key that no Node has
    state: [*a1]
    pod: { <<: *app, topologySpreadConstraints: [{ <<: *spread, topologyKey: rack }] }
    findings:
      - 'warn: no Node can run the Pod: 1 Node lacks the label rack; correct the topologyKey, or add a Node if none is coming'
  - name: a rollout whose old Pod holds the host port
    state: *running
    object: { <<: *deployment, spec: { template: { metadata: *web, spec: *onPort } } }
    findings:
      - 'warn: the rollout will stall, as no old Pod may stop and no Node can run a new one: 1 Node has host port 443/TCP in use; set maxUnavailable to 1, use a Service in place of the host port, or add a Node if none is coming'
  - name: a rollout in which the old Pod may stop first
    state: *running
    object:
      <<: *deployment
      spec: { strategy: { rollingUpdate: { maxUnavailable: 1 } }, template: { metadata: *web, spec: *onPort } }
    findings: []
  - name: a rollout that its old Pod repels
    state: *running
    object: { <<: *deployment, spec: { template: { metadata: *web, spec: *apart } } }
    findings:
      - 'warn: the rollout will stall, as no old Pod may stop and no Node can run a new one: 1 Node is ruled out by anti-affinity to app=web in the same zone; set maxUnavailable to 1, make the anti-affinity preferred, or add a Node if none is coming'
  - name: anti-affinity within one revision
    state: *running
    object:
      <<: *deployment
      spec:
        template:
          metadata: *web
          spec:
            <<: *app
            affinity:
              podAntiAffinity:
                requiredDuringSchedulingIgnoredDuringExecution:
                  [{ <<: *webByZone, matchLabelKeys: [pod-template-hash] }]
    findings: []
  - name: the same port under another protocol
    state: *running
    pod: { containers: [{ name: app, ports: [{ containerPort: 443, hostPort: 443, protocol: UDP }] }] }
    findings: []
  - name: the host's network makes every port a host port
    state: *running
    object:
      apiVersion: apps/v1
      kind: DaemonSet
      metadata: { name: agent }
      spec: { template: { spec: { hostNetwork: true, containers: [{ name: app, ports: [{ containerPort: 443 }] }] } } }
    findings:
      - 'warn: the Pod will stay Pending on Node "a1": 1 Node has host port 443/TCP in use; use a Service in place of the host port, or give it a PriorityClass that can preempt other Pods'
  - name: the anti-affinity of a running Pod
    state: [*a1, *a2, { <<: *pod, spec: { <<: *apart, nodeName: a1 } }]
    object: { <<: *pod, metadata: { name: web, <<: *web }, spec: *app }
    findings:
      - 'warn: no Node can run the Pod: 2 Nodes are ruled out by the anti-affinity of Pods such as "other" in the same zone; change the labels that it selects, or add a Node if none is coming'
  - name: which ends at its namespace
    state: [*a1, { <<: *pod, metadata: { name: other, namespace: shop }, spec: { <<: *apart, nodeName: a1 } }]
    object: { <<: *pod, metadata: { name: web, <<: *web }, spec: *app }
    findings: []
  - name: affinity to a Pod that does not exist
    state: [*a1, { <<: *pod, spec: { <<: *app, nodeName: a1 } }]
    pod: *together
    findings:
      - 'warn: no Node can run the Pod: 1 Node has no Pod with app=web in the same zone; correct the Pod affinity'
  - name: affinity to a workload that has no Pods yet
    state:
      - *a1
      - { <<: *pod, spec: { <<: *app, nodeName: a1 } }
      - { <<: *deployment, spec: { template: { metadata: *web, spec: *app } } }
    pod: *together
    findings: []
  - name: affinity to itself
    state: [*a1, *b1]
    object: { <<: *deployment, spec: { replicas: 3, template: { metadata: *web, spec: *together } } }
    findings: []
  - name: affinity to itself where no zone holds all
    state: [*a1, *a2, *b1]
    object: { <<: *deployment, spec: { replicas: 3, template: { metadata: *web, spec: { <<: [*onPort, *together] } } } }
    findings:
      - "warn: only 2 of 3 replicas can be scheduled: 2 Nodes have host port 443/TCP in use and 1 is outside the first Pod's zone; lower replicas to 2, use a Service in place of the host port, or add a Node if none is coming"
