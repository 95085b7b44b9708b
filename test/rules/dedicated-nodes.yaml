payments:
  &payments {
    name: payments,
    namespaces: [pay-*],
    labels: { pool: payments },
    taint: { key: dedicated, value: payments },
  }
mine: &mine { <<: *payments, namespaces: [default] }
app: &app { containers: [{ name: app }] }
inPool: &inPool { key: pool, operator: In, values: [payments] }
zoneA: &zoneA { key: zone, operator: In, values: [a] }
fast: &fast { key: fast, operator: Exists }
toleration: &toleration { key: dedicated, operator: Equal, value: payments, effect: NoSchedule }
node: &node { apiVersion: v1, kind: Node, metadata: { name: pay-1, labels: { pool: payments } } }
agent: &agent
  apiVersion: apps/v1
  kind: DaemonSet
  metadata: { name: agent }
  spec: { template: { spec: { <<: *app, tolerations: [{ operator: Exists }] } } }
cases:
  - name: no pools
    pod: { <<: *app, tolerations: [*toleration] }
    findings: []
  - name: gives the toleration and the affinity
    options: { pools: [*mine] }
    pod: *app
    findings:
      - 'patch: the policy runs namespace "default" on pool "payments"; add a toleration of dedicated=payments:NoSchedule and a node affinity to pool=payments yourself, or let the policy do it'
    patched:
      spec:
        tolerations: [{ key: node.kubernetes.io/not-ready }, { key: node.kubernetes.io/unreachable }, *toleration]
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchExpressions: [*inPool] }] }
  - name: narrows every term, and adds no alternative
    options: { pools: [*mine] }
    pod:
      <<: *app
      tolerations: [*toleration]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{ matchExpressions: [*zoneA] }, {}, { matchExpressions: [*fast] }]
    findings:
      - 'patch: the policy runs namespace "default" on pool "payments"; add a node affinity to pool=payments yourself, or let the policy do it'
    patched:
      spec:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{ matchExpressions: [*zoneA, *inPool] }, {}, { matchExpressions: [*fast, *inPool] }]
  - name: a namespace in two pools may use either
    options: { pools: [*mine, { name: gpu, namespaces: [default], labels: { gpu: 'yes' }, taint: { key: gpu } }] }
    pod:
      <<: *app
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchExpressions: [*zoneA] }] }
    findings:
      - 'patch: the policy runs namespace "default" on pool "payments" or "gpu"; add a toleration of dedicated=payments:NoSchedule and gpu:NoSchedule and a node affinity to pool=payments or gpu=yes yourself, or let the policy do it'
    patched:
      spec:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms:
                - matchExpressions: [*zoneA, *inPool]
                - matchExpressions: [*zoneA, { key: gpu, operator: In, values: ['yes'] }]
  - name: a Pod that has both already
    options: { pools: [*mine] }
    pod: { <<: *app, nodeSelector: { pool: payments }, tolerations: [*toleration] }
    findings: []
  - name: a selector for other Nodes is refused, not patched into a contradiction
    options: { pools: [*mine] }
    pod: { <<: *app, nodeSelector: { pool: general }, tolerations: [*toleration] }
    findings:
      - 'deny: the policy runs namespace "default" on pool "payments", which the Pod''s nodeSelector or affinity rules out; allow Nodes with pool=payments'
  - name: an empty term is no way into the pool
    options: { pools: [*mine] }
    pod:
      <<: *app
      tolerations: [*toleration]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{}, { matchExpressions: [{ <<: *inPool, values: [general] }] }]
    findings:
      - 'deny: the policy runs namespace "default" on pool "payments", which the Pod''s nodeSelector or affinity rules out; allow Nodes with pool=payments'
  - name: an outsider with the toleration
    options: { pools: [*payments] }
    pod: { <<: *app, tolerations: [*toleration] }
    findings:
      - 'deny: the Pod tolerates dedicated=payments:NoSchedule, but pool "payments" is not for namespace "default"; remove the toleration, or narrow it to other taints'
  - name: an outsider that tolerates everything
    options: { pools: [*payments] }
    pod: { <<: *app, tolerations: [{ operator: Exists }] }
    findings:
      - 'deny: the Pod tolerates dedicated=payments:NoSchedule, but pool "payments" is not for namespace "default"; remove the toleration, or narrow it to other taints'
  - name: an outsider that tolerates another value
    options: { pools: [*payments] }
    pod: { <<: *app, tolerations: [{ <<: *toleration, value: batch }] }
    findings: []
  - name: an outsider that names one of the Nodes
    options: { pools: [*payments] }
    state: [*node]
    pod: { <<: *app, nodeName: pay-1 }
    findings:
      - 'deny: Node "pay-1" is in pool "payments", which is not for namespace "default"; remove nodeName'
  - name: an insider that names one of the Nodes
    options: { pools: [*mine] }
    state: [*node]
    pod: { <<: *app, nodeName: pay-1 }
    findings: []
  - name: an outsider's DaemonSet
    options: { pools: [*payments] }
    object: *agent
    findings: []
  - name: unless DaemonSets are held to the rule
    options: { pools: [*payments], allowDaemonSets: false }
    object: *agent
    findings:
      - 'deny: the Pod tolerates dedicated=payments:NoSchedule, but pool "payments" is not for namespace "default"; remove the toleration, or narrow it to other taints'
  - name: an insider's DaemonSet is not confined
    options: { pools: [*mine] }
    object: *agent
    findings: []
