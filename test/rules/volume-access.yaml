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
disk: &disk [*a, *b, *pv, *bound]
solo: &solo { <<: *pvc, spec: { <<: *wish, accessModes: [ReadWriteOncePod] } }
two: &two { <<: *deployment, spec: { replicas: 2, template: { spec: *user } } }
edited: &edited { metadata: { labels: { version: '2' } }, spec: *user }
update: &update { <<: *deployment, spec: { template: *edited } }
worker: &worker { <<: *deployment, metadata: { name: worker } }
together:
  &together {
    <<: *user,
    affinity:
      {
        podAffinity:
          {
            requiredDuringSchedulingIgnoredDuringExecution:
              [{ topologyKey: kubernetes.io/hostname, labelSelector: {} }],
          },
      },
  }
hpa:
  &hpa {
    apiVersion: autoscaling/v2,
    kind: HorizontalPodAutoscaler,
    metadata: { name: web },
    spec: { maxReplicas: 3, scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web } },
  }
twice: &twice
  containers: [{ name: app, volumeMounts: [{ name: one, mountPath: /one }, { name: two, mountPath: /two }] }]
  volumes:
    [
      { name: one, persistentVolumeClaim: { claimName: data } },
      { name: two, persistentVolumeClaim: { claimName: data } },
    ]
cases:
  - name: two replicas on one disk
    state: [*disk]
    object: *two
    findings:
      - 'warn: 2 Pods share one volume, but PVC "data" is ReadWriteOnce: those on a second Node stay in ContainerCreating (Multi-Attach); use a ReadWriteMany volume, run one replica, or give each replica its own with volumeClaimTemplates'
  - name: a disk that has yet to be made
    state: [*a, *b, *class, *pvc]
    object: *two
    findings:
      - 'warn: 2 Pods share one volume, but PVC "data" is ReadWriteOnce: those on a second Node stay in ContainerCreating (Multi-Attach); use a ReadWriteMany volume, run one replica, or give each replica its own with volumeClaimTemplates'
  - name: one Node
    state: [*a, *pv, *bound]
    object: *two
    findings: []
  - name: a volume that ties them to one Node
    state: [*a, *b, *pvOnA, *bound]
    object: *two
    findings: []
  - name: a nodeSelector for one Node
    state: [*disk]
    object:
      {
        <<: *deployment,
        spec: { replicas: 2, template: { spec: { <<: *user, nodeSelector: { kubernetes.io/hostname: a } } } },
      }
    findings: []
  - name: a Pod affinity on the host
    state: [*disk]
    object: { <<: *deployment, spec: { replicas: 2, template: { spec: *together } } }
    findings: []
  - name: a driver that attaches nothing
    state: [*disk, { <<: *driver, spec: { attachRequired: false } }]
    object: *two
    findings: []
  - name: NFS
    state: [*a, *b, *bound, { <<: *pv, spec: { <<: *offer, csi: null, nfs: { server: files, path: / } } }]
    object: *two
    findings: []
  - name: kind's provisioner
    state: [*a, *b, *pvc, { <<: *class, provisioner: rancher.io/local-path }]
    object: *two
    findings: []
  - name: a volume that offers more than the claim asks
    state: [*a, *b, *bound, { <<: *pv, spec: { <<: *offer, accessModes: [ReadWriteOnce, ReadWriteMany] } }]
    object: *two
    findings: []
  - name: an update that changes nothing for the volume
    state: [*disk, *two]
    object: { <<: *two, metadata: { name: web, labels: { team: a } } }
    findings:
      - 'audit: 2 Pods share one volume, but PVC "data" is ReadWriteOnce: those on a second Node stay in ContainerCreating (Multi-Attach); use a ReadWriteMany volume, run one replica, or give each replica its own with volumeClaimTemplates'
  - name: a DaemonSet
    state: [*disk]
    object: { <<: *deployment, kind: DaemonSet }
    findings:
      - 'warn: 2 Pods share one volume, but PVC "data" is ReadWriteOnce: those on a second Node stay in ContainerCreating (Multi-Attach); use a ReadWriteMany volume, or an ephemeral one'
  - name: the Pods of a Job take turns
    state: [*disk]
    object:
      { apiVersion: batch/v1, kind: Job, metadata: { name: web }, spec: { parallelism: 2, template: { spec: *user } } }
    findings: []
  - name: a claim template replaces the volume
    state: [*disk]
    object:
      {
        <<: *two,
        kind: StatefulSet,
        spec:
          { replicas: 2, template: { spec: *user }, volumeClaimTemplates: [{ metadata: { name: data }, spec: *wish }] },
      }
    findings: []
  - name: a rolling update
    state: [*disk, *deployment]
    object: *update
    findings:
      - 'warn: the rollout will stall if the new Pod gets another Node (Multi-Attach), as PVC "data" is ReadWriteOnce and the old Pod stays until then; set strategy.type to Recreate'
  - name: a new Deployment is only audited
    state: [*disk]
    object: *deployment
    findings:
      - 'audit: the next rollout will stall if the new Pod gets another Node (Multi-Attach), as PVC "data" is ReadWriteOnce and the old Pod stays until then; set strategy.type to Recreate'
  - name: Recreate
    state: [*disk, *deployment]
    object: { <<: *deployment, spec: { strategy: { type: Recreate }, template: *edited } }
    findings: []
  - name: an old Pod that may stop
    state: [*disk, *deployment]
    object: { <<: *deployment, spec: { strategy: { rollingUpdate: { maxUnavailable: 1 } }, template: *edited } }
    findings: []
  - name: a StatefulSet stops its Pod first
    state: [*disk, { <<: *deployment, kind: StatefulSet }]
    object: { <<: *update, kind: StatefulSet }
    findings: []
  - name: ReadWriteOncePod under two replicas, even on one Node
    state: [*a, *solo]
    object: *two
    findings:
      - 'warn: only 1 of 2 Pods can run, as PVC "data" is ReadWriteOncePod; use a ReadWriteMany volume, run one replica, or give each replica its own with volumeClaimTemplates'
  - name: ReadWriteOncePod under a rolling update
    state: [*a, *solo, *deployment]
    object: *update
    findings:
      - 'warn: the rollout will stall, as PVC "data" is ReadWriteOncePod and the old Pod stays until the new one is ready; set strategy.type to Recreate'
  - name: another workload's disk
    state: [*disk, *worker]
    object: { <<: *deployment, spec: { strategy: { type: Recreate }, template: { spec: *user } } }
    findings:
      - 'warn: PVC "data" is ReadWriteOnce and Deployment "worker" uses it too, so a Pod on a second Node stays in ContainerCreating (Multi-Attach); use a ReadWriteMany volume, or keep them together with a Pod affinity on kubernetes.io/hostname'
  - name: unless the Pod follows it
    state: [*disk, *worker]
    object: { <<: *deployment, spec: { template: { spec: *together } } }
    findings: []
  - name: or the other has no replicas
    state: [*disk, { <<: *worker, spec: { replicas: 0, template: { spec: *user } } }]
    pod: *user
    findings: []
  - name: a Pod on a workload's ReadWriteOncePod claim
    state: [*a, *solo, *worker]
    pod: *user
    findings:
      - 'warn: PVC "data" is ReadWriteOncePod and Deployment "worker" uses it too, so one of the Pods stays Pending; use a ReadWriteMany volume, or a PVC for each'
  - name: an autoscaler for its one replica
    state: [*disk, *deployment]
    object: *hpa
    findings:
      - 'warn: HorizontalPodAutoscaler "web" scales Deployment "web" up to 3, but PVC "data" is ReadWriteOnce: Pods on a second Node cannot start (Multi-Attach); use a ReadWriteMany volume, or keep it at one replica'
  - name: the workload comes after its autoscaler
    state: [*disk, *hpa]
    object: { <<: *deployment, spec: { strategy: { type: Recreate }, template: { spec: *user } } }
    findings:
      - 'warn: HorizontalPodAutoscaler "web" scales Deployment "web" up to 3, but PVC "data" is ReadWriteOnce: Pods on a second Node cannot start (Multi-Attach); use a ReadWriteMany volume, or keep it at one replica'
  - name: an autoscaler on one Node
    state: [*a, *pv, *bound, *deployment]
    object: *hpa
    findings: []
  - name: one claim in two volumes
    kubernetesMinor: 34
    state: []
    pod: *twice
    findings:
      - 'warn: volumes "one" and "two" name the same claim "data", so a kubelet before 1.35 leaves the Pod in ContainerCreating; remove "two" and mount "one" in its place'
  - name: which later kubelets mount
    kubernetesMinor: 35
    state: []
    pod: *twice
    findings: []
  - name: one of the two is not mounted
    state: []
    pod: { <<: *twice, containers: [{ name: app, volumeMounts: [{ name: one, mountPath: /one }] }] }
    findings: []
  - name: a block volume under volumeMounts
    state: [{ <<: *pvc, spec: { <<: *wish, volumeMode: Block } }]
    pod: *user
    findings:
      - 'warn: PVC "data" has volumeMode Block, which volumeMounts cannot mount; list it under volumeDevices, or set volumeMode to Filesystem'
  - name: a block volume as a device
    state: [{ <<: *pvc, spec: { <<: *wish, volumeMode: Block } }]
    pod: { <<: *user, containers: [{ name: app, volumeDevices: [{ name: data, devicePath: /dev/data }] }] }
    findings: []
