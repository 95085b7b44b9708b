a: &a
  apiVersion: v1
  kind: Node
  metadata: { name: a, labels: { kubernetes.io/hostname: a, topology.kubernetes.io/zone: east } }
b: &b { <<: *a, metadata: { name: b, labels: { kubernetes.io/hostname: b, topology.kubernetes.io/zone: west } } }
class:
  &class { apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: { name: disk }, provisioner: disk.example.com }
driver: &driver { apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: { name: disk.example.com } }
wish: &wish { storageClassName: disk, accessModes: [ReadWriteOnce], resources: { requests: { storage: 2Gi } } }
pvc: &pvc { apiVersion: v1, kind: PersistentVolumeClaim, metadata: { name: data }, spec: *wish }
bound: &bound { <<: *pvc, spec: { <<: *wish, volumeName: pv-1 }, status: { phase: Bound } }
offer:
  &offer {
    storageClassName: disk,
    accessModes: [ReadWriteOnce],
    capacity: { storage: 2Gi },
    csi: { driver: disk.example.com },
  }
pv: &pv { apiVersion: v1, kind: PersistentVolume, metadata: { name: pv-1 }, spec: *offer }
onA:
  &onA {
    required:
      { nodeSelectorTerms: [{ matchExpressions: [{ key: kubernetes.io/hostname, operator: In, values: [a] }] }] },
  }
pvOnA: &pvOnA { <<: *pv, spec: { <<: *offer, nodeAffinity: *onA } }
app: &app { containers: [{ name: app, volumeMounts: [{ name: data, mountPath: /data }] }] }
user: &user { <<: *app, volumes: [{ name: data, persistentVolumeClaim: { claimName: data } }] }
deployment:
  &deployment { apiVersion: apps/v1, kind: Deployment, metadata: { name: web }, spec: { template: { spec: *user } } }
local: &local { <<: *class, provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer }
default:
  &default {
    <<: *class,
    metadata: { name: standard, annotations: { storageclass.kubernetes.io/is-default-class: 'true' } },
  }
taken: &taken { <<: *pv, metadata: { name: other }, spec: { <<: *offer, claimRef: { namespace: shop, name: db } } }
unnamed: &unnamed { <<: *wish, storageClassName: null }
inWest: &inWest { <<: *user, nodeSelector: { topology.kubernetes.io/zone: west } }
inNorth:
  &inNorth {
    <<: *pv,
    spec:
      {
        <<: *offer,
        nodeAffinity:
          {
            required:
              {
                nodeSelectorTerms:
                  [{ matchExpressions: [{ key: topology.ebs.csi.aws.com/zone, operator: In, values: [north] }] }],
              },
          },
      },
  }
sized: &sized { template: { spec: *app }, volumeClaimTemplates: [{ metadata: { name: data }, spec: *wish }] }
set: &set { apiVersion: apps/v1, kind: StatefulSet, metadata: { name: db }, spec: *sized }
pool: &pool { apiVersion: karpenter.sh/v1, kind: NodePool, metadata: { name: general } }
inline: &inline { <<: *app, volumes: [{ name: data, csi: { driver: secrets-store.csi.k8s.io } }] }
cases:
  - name: a class that provisions
    state: [*class]
    object: *pvc
    findings: []
  - name: a class that is missing
    state: [*default]
    object: *pvc
    findings:
      - 'warn: PVC "data" will stay Pending: StorageClass "disk" is not in the cluster, and no free PersistentVolume fits; correct the name, omit it to get "standard", or create the class'
  - name: a misspelt class
    state: [*class]
    object: { <<: *pvc, spec: { <<: *wish, storageClassName: dsik } }
    findings:
      - 'warn: PVC "data" will stay Pending: StorageClass "dsik" is not in the cluster, though "disk" is, and no free PersistentVolume fits; correct the name or create the class'
  - name: a class need not exist where a volume has it
    state: [*default, *pv]
    object: *pvc
    findings: []
  - name: a state that lists no class proves nothing
    state: [*a]
    object: *pvc
    findings: []
  - name: the default class
    state: [*default]
    object: { <<: *pvc, spec: *unnamed }
    findings: []
  - name: no default class
    state: [*class]
    object: { <<: *set, spec: { <<: *sized, volumeClaimTemplates: [{ metadata: { name: data }, spec: *unnamed }] } }
    findings:
      - 'warn: claim template "data" will stay Pending: it names no StorageClass and the cluster has no default, and no free PersistentVolume fits; set storageClassName, or mark a class as the default'
  - name: an ephemeral volume
    state: [*default]
    pod: { <<: *app, volumes: [{ name: data, ephemeral: { volumeClaimTemplate: { spec: *wish } } }] }
    findings:
      - 'warn: ephemeral volume "data" will stay Pending: StorageClass "disk" is not in the cluster, and no free PersistentVolume fits; correct the name, omit it to get "standard", or create the class'
  - name: the Pods of a PVC that stays Pending
    state: [*default, *pvc]
    object: *deployment
    findings:
      - 'warn: PVC "data" will stay Pending: StorageClass "disk" is not in the cluster, and no free PersistentVolume fits; correct the name, omit it to get "standard", or create the class'
  - name: a workload without replicas
    state: [*default, *pvc]
    object: { <<: *deployment, spec: { replicas: 0, template: { spec: *user } } }
    findings: []
  - name: a PVC that is not there is left to missing-reference
    state: [*default, *a]
    object: *deployment
    findings: []
  - name: a bound PVC that is applied again
    state: [*default, *bound, { <<: *pv, spec: { <<: *offer, claimRef: { namespace: default, name: data, uid: u } } }]
    object: *pvc
    findings: []
  - name: only volumes that are taken
    state: [*local, *taken]
    object: *pvc
    findings:
      - 'warn: PVC "data" will stay Pending: StorageClass "disk" provisions no volumes, and no free PersistentVolume fits; create a PersistentVolume'
  - name: a volume that is too small
    state: [*local, { <<: *pv, spec: { <<: *offer, capacity: { storage: 1Gi } } }]
    object: *pvc
    findings:
      - 'warn: PVC "data" will stay Pending: StorageClass "disk" provisions no volumes, and PersistentVolume "pv-1" holds only 1Gi of the 2Gi requested; request 1Gi, or create a PersistentVolume'
  - name: other access modes
    state: [*local, *pv]
    object: { <<: *pvc, spec: { <<: *wish, accessModes: [ReadWriteMany] } }
    findings:
      - 'warn: PVC "data" will stay Pending: StorageClass "disk" provisions no volumes, and PersistentVolume "pv-1" offers ReadWriteOnce, not ReadWriteMany; give both the same accessModes, or create a PersistentVolume'
  - name: another volumeMode
    state: [*local, *pv]
    object: { <<: *pvc, spec: { <<: *wish, volumeMode: Block } }
    findings:
      - 'warn: PVC "data" will stay Pending: StorageClass "disk" provisions no volumes, and PersistentVolume "pv-1" has volumeMode Filesystem, not Block; give both the same volumeMode, or create a PersistentVolume'
  - name: a selector that matches no volume
    state: [*local, *pv]
    object: { <<: *pvc, spec: { <<: *wish, selector: { matchLabels: { tier: fast } } } }
    findings:
      - 'warn: PVC "data" will stay Pending: StorageClass "disk" provisions no volumes, and PersistentVolume "pv-1" does not match the selector tier=fast; correct the selector, or create a PersistentVolume'
  - name: a released volume
    state:
      [
        *local,
        {
          <<: *pv,
          spec: { <<: *offer, claimRef: { namespace: default, name: data, uid: u } },
          status: { phase: Released },
        },
      ]
    object: *pvc
    findings:
      - 'warn: PVC "data" will stay Pending: StorageClass "disk" provisions no volumes, and PersistentVolume "pv-1" is still reserved for a deleted claim; remove the volume''s claimRef, or create a PersistentVolume'
  - name: a volume that is set aside needs no class
    state:
      [*local, { <<: *pv, spec: { <<: *offer, storageClassName: '', claimRef: { namespace: default, name: data } } }]
    object: *pvc
    findings: []
  - name: volumeName with the default class filled in
    state: [*default, { <<: *pv, spec: { <<: *offer, storageClassName: '' } }]
    object: { <<: *pvc, spec: { <<: *unnamed, volumeName: pv-1 } }
    findings:
      - 'warn: PVC "data" will stay Pending: PersistentVolume "pv-1" has no class but the claim has class "standard"; set storageClassName to ""'
  - name: volumeName of a volume that fits
    state: [*pv]
    object: { <<: *pvc, spec: { <<: *wish, volumeName: pv-1 } }
    findings: []
  - name: volumeName of another claim's volume
    state: [*taken]
    object: { <<: *pvc, spec: { <<: *wish, volumeName: other } }
    findings:
      - 'warn: PVC "data" will stay Pending: PersistentVolume "other" belongs to another claim; name another volume'
  - name: volumeName of no volume
    state: [*taken]
    object: { <<: *pvc, spec: { <<: *wish, volumeName: pv-1 } }
    findings:
      - 'warn: PVC "data" will stay Pending: PersistentVolume "pv-1" is not in the cluster; correct volumeName or create the volume'
  - name: two claims for one volume
    state: [*default, *pv, { <<: *pvc, metadata: { name: logs } }]
    object: *pvc
    findings:
      - 'warn: PVC "data" is short of volumes: StorageClass "disk" is not in the cluster, and 2 claims compete for 1 free PersistentVolume; correct the name, omit it to get "standard", or create the class'
  - name: a claim that waits for a Pod is no rival
    state: [*local, *pv, { <<: *pvc, metadata: { name: logs } }]
    object: *pvc
    findings: []
  - name: a lost volume
    state: [*a, *taken, { <<: *bound, status: { phase: Lost } }]
    object: *deployment
    findings:
      - 'warn: PVC "data" has lost PersistentVolume "pv-1"; restore the volume, or recreate the PVC'
  - name: a PVC that is being deleted
    state: [*a, *pv, { <<: *bound, metadata: { name: data, deletionTimestamp: '2026-05-01T00:00:00Z' } }]
    object: *deployment
    findings:
      - 'warn: PVC "data" is being deleted, and no new Pod can use it; stop the Pods that hold it, then recreate it'
  - name: a selector under a CSI provisioner
    state: [*class]
    object: { <<: *pvc, spec: { <<: *wish, selector: { matchLabels: { tier: fast } } } }
    findings:
      - 'warn: PVC "data" will stay Pending: StorageClass "disk" provisions nothing for a claim with a selector, and no free PersistentVolume fits; remove the selector'
  - name: a former plugin without its driver
    state: [{ <<: *class, provisioner: kubernetes.io/aws-ebs }, *driver]
    object: *pvc
    findings:
      - 'warn: PVC "data" will stay Pending: StorageClass "disk" needs the CSI driver ebs.csi.aws.com, which is not installed, and no free PersistentVolume fits; install it'
  - name: a former plugin with its driver
    state: [{ <<: *class, provisioner: kubernetes.io/aws-ebs }, { <<: *driver, metadata: { name: ebs.csi.aws.com } }]
    object: *pvc
    findings: []
  - name: ReadWriteMany of a disk
    state: [{ <<: *class, provisioner: kubernetes.io/aws-ebs }, { <<: *driver, metadata: { name: ebs.csi.aws.com } }]
    object: { <<: *pvc, spec: { <<: *wish, accessModes: [ReadWriteMany] } }
    findings:
      - 'warn: PVC "data" will stay Pending: the disks of StorageClass "disk" (ebs.csi.aws.com) cannot be ReadWriteMany, and no free PersistentVolume fits; use ReadWriteOnce, or the class of a shared file system'
  - name: a raw disk can be shared
    state: [{ <<: *class, provisioner: kubernetes.io/aws-ebs }, { <<: *driver, metadata: { name: ebs.csi.aws.com } }]
    object: { <<: *pvc, spec: { <<: *wish, accessModes: [ReadWriteMany], volumeMode: Block } }
    findings: []
  - name: a volume on a Node of the Pod
    state: [*a, *b, *pvOnA, *bound]
    object: *deployment
    findings: []
  - name: a volume on a Node that is gone
    state: [*b, *pvOnA, *bound]
    object: *deployment
    findings:
      - 'warn: no Node can run the Pod: PVC "data" needs PersistentVolume "pv-1" (node affinity kubernetes.io/hostname=a), which no Node can reach; use a volume that the Pod''s Nodes reach, or add a Node if none is coming'
  - name: a volume on a Node that the Pod does not select
    state: [*a, *b, *pvOnA, *bound]
    pod: *inWest
    findings:
      - 'warn: no Node can run the Pod: PVC "data" needs PersistentVolume "pv-1" (node affinity kubernetes.io/hostname=a), where 1 Node lacks the label topology.kubernetes.io/zone=west; correct the nodeSelector, or add a Node if none is coming'
  - name: a volume on a cordoned Node
    state: [{ <<: *a, spec: { unschedulable: true } }, *b, *pvOnA, *bound]
    object: *deployment
    findings:
      - 'warn: no Node can run the Pod: PVC "data" needs PersistentVolume "pv-1" (node affinity kubernetes.io/hostname=a), where 1 Node is cordoned; uncordon Node "a", or add a Node if none is coming'
  - name: a Pod that no Node can run anyway is left to node-fit
    state: [*a, *pvOnA, *bound]
    pod: *inWest
    findings: []
  - name: a zone label
    state:
      [*a, *b, *bound, { <<: *pv, metadata: { name: pv-1, labels: { failure-domain.beta.kubernetes.io/zone: east } } }]
    pod: *inWest
    findings:
      - 'warn: no Node can run the Pod: PVC "data" needs PersistentVolume "pv-1" (label failure-domain.beta.kubernetes.io/zone=east), where 1 Node lacks the label topology.kubernetes.io/zone=west; correct the nodeSelector, or add a Node if none is coming'
  - name: a label of two zones
    state:
      [
        *a,
        *b,
        *bound,
        { <<: *pv, metadata: { name: pv-1, labels: { failure-domain.beta.kubernetes.io/zone: east__west } } },
      ]
    pod: *inWest
    findings: []
  - name: a Node without a zone reaches any
    state:
      [
        { <<: *a, metadata: { name: a } },
        *bound,
        { <<: *pv, metadata: { name: pv-1, labels: { failure-domain.beta.kubernetes.io/zone: east } } },
      ]
    pod: *user
    findings: []
  - name: allowedTopologies
    state:
      [
        *a,
        *b,
        *pvc,
        {
          <<: *class,
          volumeBindingMode: WaitForFirstConsumer,
          allowedTopologies: [{ matchLabelExpressions: [{ key: topology.kubernetes.io/zone, values: [east] }] }],
        },
      ]
    pod: *inWest
    findings:
      - 'warn: no Node can run the Pod: PVC "data" needs the allowedTopologies of StorageClass "disk" (topology.kubernetes.io/zone=east), where 1 Node lacks the label topology.kubernetes.io/zone=west; correct the nodeSelector, or add a Node if none is coming'
  - name: allowedTopologies that a Node meets
    state:
      [
        *a,
        *b,
        *pvc,
        {
          <<: *class,
          volumeBindingMode: WaitForFirstConsumer,
          allowedTopologies: [{ matchLabelExpressions: [{ key: topology.kubernetes.io/zone, values: [east] }] }],
        },
      ]
    pod: *user
    findings: []
  - name: Karpenter adds a Node in the volume's zone
    state: [*a, *bound, *inNorth, *pool]
    object: *deployment
    findings: []
  - name: unless its NodePool has other zones
    state:
      [
        *a,
        *bound,
        *inNorth,
        {
          <<: *pool,
          spec:
            {
              template:
                { spec: { requirements: [{ key: topology.kubernetes.io/zone, operator: In, values: [east] }] } },
            },
        },
      ]
    object: *deployment
    findings:
      - 'warn: no Node can run the Pod: PVC "data" needs PersistentVolume "pv-1" (node affinity topology.ebs.csi.aws.com/zone=north), which no Node can reach, and NodePool "general" only adds Nodes with topology.kubernetes.io/zone=east; use a volume that the Pod''s Nodes reach, or add a NodePool that fits'
  - name: no autoscaler brings back a host
    state: [*b, *bound, *pvOnA, *pool]
    object: *deployment
    findings:
      - 'warn: no Node can run the Pod: PVC "data" needs PersistentVolume "pv-1" (node affinity kubernetes.io/hostname=a), which no Node can reach; use a volume that the Pod''s Nodes reach, or add a Node if none is coming'
  - name: a declared pool in that zone
    policy: { rules: { node-fit: { nodePools: [{ labels: { topology.kubernetes.io/zone: north } }] } } }
    state: [*a, *bound, *inNorth]
    object: *deployment
    findings: []
  - name: a declared pool in another zone
    policy: { rules: { node-fit: { nodePools: [{ labels: { topology.kubernetes.io/zone: east } }] } } }
    state: [*a, *bound, *inNorth]
    object: *deployment
    findings:
      - 'warn: no Node can run the Pod: PVC "data" needs PersistentVolume "pv-1" (node affinity topology.ebs.csi.aws.com/zone=north), which no Node can reach; use a volume that the Pod''s Nodes reach, or add a Node if none is coming'
  - name: more replicas than volumes
    state: [*a, *local, *pvOnA]
    object: { <<: *set, spec: { <<: *sized, replicas: 2 } }
    findings:
      - 'warn: claim template "data" is short of volumes: StorageClass "disk" provisions no volumes, and 2 claims compete for 1 free PersistentVolume; create a PersistentVolume'
  - name: a volume for each replica
    state: [*a, *local, *pvOnA, { <<: *pvOnA, metadata: { name: pv-2 } }]
    object: { <<: *set, spec: { <<: *sized, replicas: 2 } }
    findings: []
  - name: one of them out of reach
    state: [*b, *local, *pv, { <<: *pvOnA, metadata: { name: pv-2 } }]
    object: { <<: *set, spec: { <<: *sized, replicas: 2 } }
    findings:
      - 'warn: claim template "data" is short of volumes: 2 claims compete for the 1 free PersistentVolume within reach of Nodes that can run the Pod; create a PersistentVolume on one of these Nodes'
  - name: a claim that a replica has kept
    state:
      [
        *b,
        *class,
        { <<: *pv, spec: { <<: *offer, nodeAffinity: *onA, claimRef: { namespace: default, name: data-db-1 } } },
        { <<: *bound, metadata: { name: data-db-1 } },
      ]
    object: { <<: *set, spec: { <<: *sized, replicas: 2 } }
    findings:
      - 'warn: no Node can run Pod "db-1": PVC "data-db-1" needs PersistentVolume "pv-1" (node affinity kubernetes.io/hostname=a), which no Node can reach; use a volume that the Pod''s Nodes reach, or add a Node if none is coming'
  - name: nodeName with a class that waits for the scheduler
    state: [*a, *local, *pvOnA, *pvc]
    pod: { <<: *user, nodeName: a }
    findings:
      - 'warn: PVC "data" will stay Pending: StorageClass "disk" is WaitForFirstConsumer, and nodeName skips the scheduler that binds it; select the Node with a nodeSelector on kubernetes.io/hostname'
  - name: nodeName away from the volume
    state: [*a, *b, *pvOnA, *bound]
    pod: { <<: *user, nodeName: b }
    findings:
      - 'warn: the Pod cannot start on Node "b": PVC "data" needs PersistentVolume "pv-1" (node affinity kubernetes.io/hostname=a); use a volume that the Pod''s Nodes reach'
  - name: a DaemonSet on Nodes that lack the volume
    state: [*a, *b, *pvOnA, *bound]
    object: { <<: *deployment, kind: DaemonSet }
    findings:
      - 'warn: the Pod cannot start on Node "b": PVC "data" needs PersistentVolume "pv-1" (node affinity kubernetes.io/hostname=a); use a volume that the Pod''s Nodes reach'
  - name: a csi volume without its driver
    state: [*driver]
    pod: *inline
    findings:
      - 'warn: volume "data" needs the CSI driver secrets-store.csi.k8s.io, which is not installed; correct the name or install it'
  - name: a driver that serves only claims
    state: [{ <<: *driver, metadata: { name: secrets-store.csi.k8s.io } }]
    pod: *inline
    findings:
      - 'warn: volume "data" needs the CSI driver secrets-store.csi.k8s.io, whose volumeLifecycleModes lack Ephemeral; use a PVC or an ephemeral volume'
  - name: a driver that serves it
    state: [{ <<: *driver, metadata: { name: secrets-store.csi.k8s.io }, spec: { volumeLifecycleModes: [Ephemeral] } }]
    pod: *inline
    findings: []
  - name: a CronJob's ephemeral volume may be free again by its next run
    state: [*a, *local, *taken]
    object:
      apiVersion: batch/v1
      kind: CronJob
      metadata: { name: report }
      spec:
        jobTemplate:
          spec:
            template:
              { spec: { <<: *app, volumes: [{ name: data, ephemeral: { volumeClaimTemplate: { spec: *wish } } }] } }
    findings: []
  - name: a claim whose driver is not on the Pod's only Node
    state:
      - *a
      - *b
      - *bound
      - *pv
      - &pluginOnA
        apiVersion: storage.k8s.io/v1
        kind: CSINode
        metadata: { name: a }
        spec: { drivers: [{ name: disk.example.com }] }
      - &noPluginOnB { <<: *pluginOnA, metadata: { name: b }, spec: { drivers: [{ name: nfs.example.com }] } }
    pod: *inWest
    findings:
      - &noPlugin 'warn: volume "data" needs the CSI driver disk.example.com, which is not registered on Node "b", and no other Node can run the Pod; let the driver''s DaemonSet run there, or select other Nodes'
  - name: a csi volume whose driver is not on the named Node
    state: [*a, *b, { <<: *driver, spec: { volumeLifecycleModes: [Ephemeral] } }, *pluginOnA, *noPluginOnB]
    pod: { <<: *app, nodeName: b, volumes: [{ name: data, csi: { driver: disk.example.com } }] }
    findings: [*noPlugin]
  - name: one of the Pod's Nodes has the driver
    state: [*a, *b, *bound, *pv, *pluginOnA, *noPluginOnB]
    pod: *user
    findings: []
  - name: a DaemonSet needs the driver on each of its Nodes
    state: [*a, *b, *bound, *pv, *pluginOnA, *noPluginOnB]
    object: { <<: *deployment, kind: DaemonSet }
    findings:
      - 'warn: volume "data" needs the CSI driver disk.example.com, which is not registered on Node "b", where the DaemonSet runs; let the driver''s DaemonSet run there, or select other Nodes'
  - name: a Node without a CSINode may mount anything
    state: [*a, *b, *bound, *pv, *pluginOnA]
    pod: *inWest
    findings: []
  - name: a driver that no Node has yet
    state: [*a, *b, *bound, *pv, *noPluginOnB]
    pod: *inWest
    findings: []
  - name: a volume that is not mounted needs no driver
    state: [*a, *b, *bound, *pv, *pluginOnA, *noPluginOnB]
    pod: { <<: *inWest, containers: [{ name: app }] }
    findings: []
  - name: a DaemonSet that is yet to start on the Node may bring the driver
    state:
      - [*a, *b, *bound, *pv, *pluginOnA, *noPluginOnB]
      - &agent
        apiVersion: apps/v1
        kind: DaemonSet
        metadata: { name: agent, namespace: storage }
        spec: { template: { spec: { containers: [{ name: agent }] } } }
    pod: *inWest
    findings: []
  - name: a DaemonSet that is ready on the Node has not brought the driver
    state:
      - [*a, *b, *bound, *pv, *pluginOnA, *noPluginOnB, *agent]
      - apiVersion: v1
        kind: Pod
        metadata:
          name: agent-b
          namespace: storage
          ownerReferences: [{ apiVersion: apps/v1, kind: DaemonSet, name: agent, controller: true }]
        spec: { nodeName: b, containers: [{ name: agent }] }
        status: { phase: Running, conditions: [{ type: Ready, status: 'True' }] }
    pod: *inWest
    findings: [*noPlugin]
  - name: an autoscaler may add a Node with the driver
    policy: &growsInWest { rules: { node-fit: { nodePools: [{ labels: { topology.kubernetes.io/zone: west } }] } } }
    state: [*a, { <<: *b, status: { allocatable: { pods: 0 } } }, *bound, *pv, *pluginOnA, *noPluginOnB]
    pod: *inWest
    findings: []
  - name: an autoscaler adds nothing while the Node without the driver has room
    policy: *growsInWest
    state: [*a, *b, *bound, *pv, *pluginOnA, *noPluginOnB]
    pod: *inWest
    findings: [*noPlugin]
