node: &node
  apiVersion: v1
  kind: Node
  metadata: { name: general-1, labels: { zone: a, cores: '08' } }
  status: { capacity: { cpu: 4, memory: 8Gi, pods: 110 }, allocatable: { cpu: 3900m, memory: 8Gi, pods: 110 } }
storage: &storage
  <<: *node
  metadata: { name: storage-1, labels: { disk: nvme } }
  spec: { taints: [{ key: dedicated, value: storage, effect: NoSchedule }] }
app: &app { containers: [{ name: app }] }
threeCores: &threeCores { containers: [{ name: app, resources: { requests: { cpu: 3 } } }] }
tenant:
  &tenant { apiVersion: v1, kind: Pod, metadata: { name: tenant }, spec: { <<: *threeCores, nodeName: general-1 } }
urgent: &urgent { apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: { name: urgent }, value: 1000 }
deployment: &deployment { apiVersion: apps/v1, kind: Deployment, metadata: { name: web } }
running: &running
  - *node
  - { <<: *deployment, spec: { replicas: 1, template: { spec: *threeCores } } }
  - apiVersion: apps/v1
    kind: ReplicaSet
    metadata: { name: web-1, ownerReferences: [{ kind: Deployment, name: web, controller: true }] }
  - <<: *tenant
    metadata: { name: web-1-a, ownerReferences: [{ kind: ReplicaSet, name: web-1, controller: true }] }
changed: &changed { metadata: { labels: { version: '2' } }, spec: *threeCores }
daemonSet: &daemonSet { apiVersion: apps/v1, kind: DaemonSet, metadata: { name: agent } }
statefulSet: &statefulSet { apiVersion: apps/v1, kind: StatefulSet, metadata: { name: db } }
member: &member { ownerReferences: [{ kind: StatefulSet, name: db, controller: true }] }
members: &members
  - *node
  - { <<: *statefulSet, spec: { replicas: 2, template: { spec: *app } } }
  - { <<: *tenant, metadata: { <<: *member, name: db-0 }, spec: { <<: *app, nodeName: general-1 } }
  - { <<: *tenant, metadata: { <<: *member, name: db-1 }, spec: { <<: *app, nodeName: general-1 } }
onTape: &onTape { spec: { <<: *app, nodeSelector: { disk: tape } } }
canary: &canary { rollingUpdate: { partition: 1 } }
pool: &pool
  apiVersion: karpenter.sh/v1
  kind: NodePool
  metadata: { name: general }
  spec: &poolSpec
    template:
      metadata: { labels: { tier: web } }
      spec: &nodeClaim
        nodeClassRef: { group: karpenter.k8s.aws, kind: EC2NodeClass, name: default }
        requirements:
          - { key: kubernetes.io/arch, operator: In, values: [amd64] }
          - { key: karpenter.k8s.aws/instance-cpu, operator: Lte, values: ['16'] }
          - { key: team, operator: Exists }
        startupTaints: [{ key: node.cilium.io/agent-not-ready, effect: NoExecute }]
fiveLarge: &fiveLarge { <<: *deployment, spec: { replicas: 5, template: { spec: *threeCores } } }
autoscalerStatus:
  &autoscalerStatus {
    apiVersion: v1,
    kind: ConfigMap,
    metadata: { name: cluster-autoscaler-status, namespace: kube-system },
  }
fargateNode: &fargateNode
  <<: *node
  metadata: { name: fargate-1, labels: { eks.amazonaws.com/compute-type: fargate } }
  spec: { taints: [{ key: eks.amazonaws.com/compute-type, value: fargate, effect: NoSchedule }] }
autopilotNode:
  &autopilotNode { <<: *node, metadata: { name: gk3-shop-pool-1-a, labels: { cloud.google.com/gke-nodepool: pool-1 } } }
gpuClass: &gpuClass
  apiVersion: resource.k8s.io/v1
  kind: DeviceClass
  metadata: { name: gpu }
  spec:
    {
      extendedResourceName: example.com/gpu,
      selectors: [{ cel: { expression: "device.driver == 'gpu.example.com'" } }],
    }
gpuSlice: &gpuSlice
  apiVersion: resource.k8s.io/v1
  kind: ResourceSlice
  metadata: { name: general-1-gpu }
  spec: { driver: gpu.example.com, nodeName: general-1, devices: [{ name: gpu-0 }] }
twoGpus: &twoGpus
  containers: [{ name: app, resources: { requests: { example.com/gpu: 2 }, limits: { example.com/gpu: 2 } } }]
cases:
  - name: names the taint of the labelled Node and the label that the other lacks
    state: [*node, *storage]
    pod: { <<: *app, nodeSelector: { disk: nvme } }
    findings:
      - 'warn: no Node can run the Pod: 1 Node has the taint dedicated=storage:NoSchedule and 1 lacks the label disk=nvme; add the toleration {key: dedicated, value: "storage", effect: NoSchedule}, correct the nodeSelector, or add a Node if none is coming'
  - name: the toleration that the remedy gives
    state: [*node, *storage]
    pod:
      { <<: *app, nodeSelector: { disk: nvme }, tolerations: [{ key: dedicated, value: storage, effect: NoSchedule }] }
    findings: []
  - name: a key alone does not tolerate a taint with a value
    state: [*storage]
    pod: { <<: *app, tolerations: [{ key: dedicated }] }
    findings:
      - 'warn: no Node can run the Pod: 1 Node has the taint dedicated=storage:NoSchedule; add the toleration {key: dedicated, value: "storage", effect: NoSchedule}, or add a Node if none is coming'
  - name: no toleration is offered for a Node that the selector rules out
    state: [*storage]
    pod: { <<: *app, nodeSelector: { disk: hdd } }
    findings:
      - 'warn: no Node can run the Pod: 1 Node has the taint dedicated=storage:NoSchedule and also lacks the label disk=hdd; correct the nodeSelector, or add a Node if none is coming'
  - name: PreferNoSchedule does not filter
    state: [{ <<: *node, spec: { taints: [{ key: spot, effect: PreferNoSchedule }] } }]
    pod: *app
    findings: []
  - name: a pool scaled to zero warns and admits, even when enforced
    options: { mode: enforce }
    state: [*node]
    pod: { <<: *app, nodeSelector: { pool: gpu } }
    findings:
      - 'warn: no Node can run the Pod: 1 Node lacks the label pool=gpu; correct the nodeSelector, or add a Node if none is coming'
  - name: a pool that an autoscaler can add
    options: { nodePools: [{ name: gpu, labels: { pool: gpu }, allocatable: { cpu: 8, memory: 8Gi } }] }
    state: [*node]
    pod: { <<: *threeCores, nodeSelector: { pool: gpu } }
    findings: []
  - name: a pool whose Nodes would be too small
    options: { nodePools: [{ labels: { pool: gpu }, allocatable: { cpu: 2, memory: 8Gi } }] }
    state: [*node]
    pod: { <<: *threeCores, nodeSelector: { pool: gpu } }
    findings:
      - 'warn: no Node can run the Pod: 1 Node lacks the label pool=gpu; correct the nodeSelector, or add a Node if none is coming'
  - name: a cordon without its taint
    state: [{ <<: *node, spec: { unschedulable: true } }]
    pod: *app
    findings:
      - 'warn: no Node can run the Pod: 1 Node is cordoned; uncordon Node "general-1", or add a Node if none is coming'
  - name: an empty term matches nothing, and Gt is strict
    state: [*node]
    pod:
      <<: *app
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{}, { matchExpressions: [{ key: cores, operator: Gt, values: ['8'] }] }]
    findings:
      - 'warn: no Node can run the Pod: 1 Node fails an empty affinity term and also lacks a label cores above 8; correct the node affinity, or add a Node if none is coming'
  - name: a request equal to allocatable, with a limit above it
    state: [*node]
    pod: { containers: [{ name: app, resources: { requests: { cpu: 3900m }, limits: { cpu: 8 } } }] }
    findings: []
  - name: a limit that becomes a request above allocatable, and a resource that no Node lists
    state: [*node]
    pod: { containers: [{ name: app, resources: { limits: { cpu: 4, nvidia.com/gpu: 1 } } }] }
    findings:
      - "warn: no Node can run the Pod: 1 Node has at most 3900m allocatable cpu (4 needed) and 1 has no allocatable nvidia.com/gpu (1 needed); lower the Pod's cpu request, or add a Node if none is coming"
  - name: room that another Pod holds
    state: [*node, *tenant]
    pod: *threeCores
    findings:
      - "warn: no Node can run the Pod: 1 Node has at most 900m cpu left to request (3 needed); lower the Pod's cpu request, or add a Node if none is coming"
  - name: room that preemption frees
    state: [*node, *tenant, *urgent]
    pod: { <<: *threeCores, priorityClassName: urgent }
    findings: []
  - name: a class that never preempts
    state: [*node, *tenant, { <<: *urgent, preemptionPolicy: Never }]
    pod: { <<: *threeCores, priorityClassName: urgent }
    findings:
      - "warn: no Node can run the Pod: 1 Node has at most 900m cpu left to request (3 needed); lower the Pod's cpu request, or add a Node if none is coming"
  - name: room that a terminating Pod frees
    state: [*node, { <<: *tenant, metadata: { name: tenant, deletionTimestamp: '2026-06-01T00:00:00Z' } }]
    pod: *threeCores
    findings: []
  - name: a Node at its limit of Pods
    state: [{ <<: *node, status: { allocatable: { cpu: 8, memory: 8Gi, pods: 1 } } }, *tenant]
    pod: *app
    findings:
      - 'warn: no Node can run the Pod: 1 Node has the maximum number of Pods; add a Node if none is coming'
  - name: another scheduler
    state: [*storage]
    pod: { <<: *app, schedulerName: volcano }
    findings: []
  - name: a scheduling gate
    state: [*storage]
    pod: { <<: *app, schedulingGates: [{ name: example.com/queue }] }
    findings: []
  - name: state that lists no Nodes
    state: [*urgent]
    pod: { <<: *app, nodeSelector: { disk: nvme } }
    findings: []
  - name: a scale-up beyond the room
    state: *running
    object: { <<: *deployment, spec: { replicas: 3, template: { spec: *threeCores } } }
    findings:
      - "warn: only 1 of 3 replicas can be scheduled: 1 Node has at most 900m cpu left to request (3 needed); lower replicas to 1, lower the Pod's cpu request, or add a Node if none is coming"
  - name: a workload's own Pods are not counted twice
    state: *running
    object: { <<: *deployment, spec: { replicas: 1, template: { spec: *threeCores } } }
    findings: []
  - name: a rollout without room for its first new Pod
    state: *running
    object: { <<: *deployment, spec: { replicas: 1, template: *changed } }
    findings:
      - "warn: the rollout will stall, as no old Pod may stop and no Node can run a new one: 1 Node has at most 900m cpu left to request (3 needed); set maxUnavailable to 1, lower the Pod's cpu request, or add a Node if none is coming"
  - name: the same change with Recreate
    state: *running
    object: { <<: *deployment, spec: { replicas: 1, strategy: { type: Recreate }, template: *changed } }
    findings: []
  - name: no replicas
    state: [*storage]
    object: { <<: *deployment, spec: { replicas: 0, template: { spec: *app } } }
    findings: []
  - name: a Job whose Pods can take turns
    state: [*node]
    object:
      {
        apiVersion: batch/v1,
        kind: Job,
        metadata: { name: sum },
        spec: { parallelism: 5, template: { spec: *threeCores } },
      }
    findings: []
  - name: a CronJob is not held to the room of today
    state: [*node, *tenant]
    object:
      apiVersion: batch/v1
      kind: CronJob
      metadata: { name: sum }
      spec: { jobTemplate: { spec: { template: { spec: *threeCores } } } }
    findings: []
  - name: a DaemonSet with one full Node
    state: [*node, { <<: *node, metadata: { name: general-2 }, spec: { unschedulable: true } }, *storage, *tenant]
    object: { <<: *daemonSet, spec: { template: { spec: *threeCores } } }
    findings:
      - 'warn: the Pod will stay Pending on Node "general-1": 1 Node has at most 900m cpu left to request (3 needed); lower the Pod''s cpu request, or give it a PriorityClass that can preempt other Pods'
  - name: a DaemonSet for Nodes that the cluster does not have
    state: [*node]
    object: { <<: *daemonSet, spec: { template: { spec: { <<: *app, nodeSelector: { os: windows } } } } }
    findings:
      - 'audit: the DaemonSet has no Node to run on: 1 Node lacks the label os=windows; correct the nodeSelector, or add a Node if none is coming'
  - name: a partition needs room only for the Pods that it replaces
    state: *members
    object: { <<: *statefulSet, spec: { replicas: 2, updateStrategy: *canary, template: *changed } }
    findings: []
  - name: a partition whose one new Pod has no Node
    state: *members
    object: { <<: *statefulSet, spec: { replicas: 2, updateStrategy: *canary, template: *onTape } }
    findings:
      - 'warn: only 1 of 2 replicas can be scheduled: 1 Node lacks the label disk=tape; lower replicas to 1, correct the nodeSelector, or add a Node if none is coming'
  - name: a template that takes effect only when Pods are deleted
    state: *members
    object: { <<: *statefulSet, spec: { replicas: 2, updateStrategy: { type: OnDelete }, template: *onTape } }
    findings:
      - 'warn: no Node can run the Pod: 1 Node lacks the label disk=tape; correct the nodeSelector, or add a Node if none is coming'
  - name: a NodePool adds the room, whatever its startup taints
    state: [*node, *pool]
    object: *fiveLarge
    findings: []
  - name: a NodePool serves its own labels, those it leaves open, and those of the machine
    state: [*node, *pool]
    pod:
      <<: *app
      nodeSelector:
        tier: web
        team: search
        karpenter.sh/nodepool: general
        beta.kubernetes.io/arch: amd64
        topology.kubernetes.io/zone: eu-west-1c
        karpenter.k8s.aws/instance-family: c7i
    findings: []
  - name: no NodePool sets the label
    state: [*node, *pool]
    pod: { <<: *app, nodeSelector: { disk: nvme } }
    findings:
      - 'warn: no Node can run the Pod: 1 Node lacks the label disk=nvme, and NodePool "general" does not set the label disk; correct the nodeSelector, or add the label to NodePool "general"'
  - name: the requirements of a NodePool exclude the value
    state: [*node, *pool]
    pod: { <<: *app, nodeSelector: { kubernetes.io/arch: arm64 } }
    findings:
      - 'warn: no Node can run the Pod: 1 Node lacks the label kubernetes.io/arch=arm64, and NodePool "general" only adds Nodes with kubernetes.io/arch=amd64; correct the nodeSelector, or add a NodePool that fits'
  - name: a later term of the node affinity fits the NodePool
    state: [*node, *pool]
    pod:
      <<: *app
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{ key: disk, operator: Exists }]
              - matchExpressions:
                  - { key: karpenter.k8s.aws/instance-cpu, operator: Gt, values: ['8'] }
                  - { key: disk, operator: DoesNotExist }
    findings: []
  - name: the NodePool with the labels comes closer than one without, and has a taint
    state:
      - *node
      - *pool
      - <<: *pool
        metadata: { name: storage }
        spec:
          template:
            metadata: { labels: { disk: nvme } }
            spec: { <<: *nodeClaim, taints: [{ key: storage, effect: NoSchedule }] }
    pod: { <<: *app, nodeSelector: { disk: nvme } }
    findings:
      - 'warn: no Node can run the Pod: 1 Node lacks the label disk=nvme, and NodePool "storage" has the taint storage:NoSchedule; correct the nodeSelector, or add the toleration {key: storage, operator: Exists, effect: NoSchedule}'
  - name: the Pod is larger than a NodePool allows its Nodes to be
    state: [*node, *pool]
    pod: { containers: [{ name: app, resources: { requests: { cpu: 20 } } }] }
    findings:
      - 'warn: no Node can run the Pod: 1 Node has at most 3900m allocatable cpu (20 needed), and NodePool "general" adds Nodes of at most 16 cpu; lower the Pod''s cpu request, or allow larger Nodes in NodePool "general"'
  - name: the limit of a NodePool leaves room for two more
    state: [*node, { <<: *pool, spec: { <<: *poolSpec, limits: { cpu: 100 } }, status: { resources: { cpu: 92 } } }]
    object: *fiveLarge
    findings:
      - 'warn: only 3 of 5 replicas can be scheduled: 1 Node has at most 900m cpu left to request (3 needed), and NodePool "general" has used 92 of its limit of 100 cpu; lower replicas to 3, lower the Pod''s cpu request, or raise limits.cpu of NodePool "general"'
  - name: the one Node that a NodePool may still add can hold the rest
    state: [*node, { <<: *pool, spec: { <<: *poolSpec, limits: { nodes: 3 } }, status: { resources: { nodes: 2 } } }]
    object: *fiveLarge
    findings: []
  - name: a static NodePool adds nothing for a Pending Pod
    state: [*node, { <<: *pool, spec: { <<: *poolSpec, replicas: 2 }, status: { nodes: 2 } }]
    pod: &onWeb { <<: *app, nodeSelector: { tier: web } }
    findings:
      - 'warn: no Node can run the Pod: 1 Node lacks the label tier=web, and NodePool "general" has a fixed size of 2 Nodes; correct the nodeSelector, or raise the replicas of NodePool "general"'
  - name: a NodePool that is not ready, in a cluster without Nodes of its kind
    state: [*node, { <<: *pool, status: { conditions: [{ type: Ready, status: 'False' }] } }]
    pod: *onWeb
    findings:
      - 'warn: no Node can run the Pod: 1 Node lacks the label tier=web, and NodePool "general" is not ready; correct the nodeSelector, or fix what the conditions of NodePool "general" report'
  - name: Cluster Autoscaler adds Nodes like those that there are
    state: [*node, *autoscalerStatus]
    object: *fiveLarge
    findings: []
  - name: Cluster Autoscaler has no larger Nodes
    state: [*node, { <<: *autoscalerStatus, data: { status: 'cloudProviderTarget=1 (minSize=1, maxSize=9)' } }]
    pod: &huge { containers: [{ name: app, resources: { requests: { cpu: 6 } } }] }
    findings:
      - "warn: no Node can run the Pod: 1 Node has at most 3900m allocatable cpu (6 needed), and more such Nodes from Cluster Autoscaler would not help; lower the Pod's cpu request, or add a node group that fits (one may exist with no Nodes)"
  - name: a node group at zero may have them
    state: [*node, { <<: *autoscalerStatus, data: { status: 'cloudProviderTarget=0 (minSize=0, maxSize=9)' } }]
    pod: *huge
    findings:
      - "audit: no Node can run the Pod: 1 Node has at most 3900m allocatable cpu (6 needed), unless one of Cluster Autoscaler's empty node groups fits; lower the Pod's cpu request, or add a Node if none is coming"
  - name: the node groups reach their maximum
    state: [*node, { <<: *autoscalerStatus, data: { status: "cloudProviderTarget: 1\nminSize: 1\nmaxSize: 3" } }]
    object: *fiveLarge
    findings:
      - "warn: only 3 of 5 replicas can be scheduled: 1 Node has at most 900m cpu left to request (3 needed), and Cluster Autoscaler may add only 2 Nodes; lower replicas to 3, lower the Pod's cpu request, or raise the maximum size of a node group"
  - name: Autopilot makes a Node of any size, and one for a key that is selected and tolerated
    state: [*autopilotNode]
    pod:
      <<: *huge
      nodeSelector: { cloud.google.com/gke-spot: 'true', group: jobs }
      tolerations: [{ key: group, value: jobs }]
    findings: []
  - name: Autopilot sets no other label
    state: [*autopilotNode]
    pod: { <<: *app, nodeSelector: { group: jobs } }
    findings:
      - 'warn: no Node can run the Pod: 1 Node lacks the label group=jobs, and GKE Autopilot does not set the label group; correct the nodeSelector, or also tolerate group to get Nodes with it'
  - name: Fargate makes a Node for each Pod
    state: [*fargateNode]
    object: *fiveLarge
    findings: []
  - name: beside other Nodes, Fargate serves a namespace that has Pods on it
    state: [*node, *fargateNode, { <<: *tenant, spec: { <<: *app, nodeName: fargate-1 } }]
    object: *fiveLarge
    findings: []
  - name: Fargate does not serve a namespace whose Pods run elsewhere
    state: [*node, *fargateNode, *tenant]
    pod: *threeCores
    findings:
      - "warn: no Node can run the Pod: 1 Node has at most 900m cpu left to request (3 needed) and 1 has the taint eks.amazonaws.com/compute-type=fargate:NoSchedule; lower the Pod's cpu request, or add a Node if none is coming"
  - name: a DeviceClass serves an extended resource, of whose devices nothing is known
    state: [*node, *gpuClass]
    pod: *twoGpus
    findings: []
  - name: the devices of its driver are counted
    state:
      - *node
      - *gpuClass
      - *gpuSlice
      - {
          <<: *gpuSlice,
          metadata: { name: nic },
          spec: { driver: nic.example.com, nodeName: general-1, devices: [{ name: nic-0 }] },
        }
    pod: *twoGpus
    findings:
      - "warn: no Node can run the Pod: 1 Node has at most 1 allocatable example.com/gpu (2 needed); lower the Pod's example.com/gpu request, or add a Node if none is coming"
  - name: devices that any Node can reach
    state:
      [
        *node,
        *gpuClass,
        { <<: *gpuSlice, spec: { driver: gpu.example.com, allNodes: true, devices: [{ name: a }, { name: b }] } },
      ]
    pod: *twoGpus
    findings: []
