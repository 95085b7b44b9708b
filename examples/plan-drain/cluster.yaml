# What `kubectl get nodes,all,pdb,pvc,pv -A -o yaml` prints, less the fields that play no part.
apiVersion: v1
kind: Node
metadata:
  name: node-1
  labels: { kubernetes.io/hostname: node-1, topology.kubernetes.io/zone: east }
status:
  allocatable: { cpu: 4, memory: 16Gi, pods: 110 }
---
apiVersion: v1
kind: Node
metadata:
  name: node-2
  labels: { kubernetes.io/hostname: node-2, topology.kubernetes.io/zone: east }
status:
  allocatable: { cpu: 4, memory: 16Gi, pods: 110 }
---
apiVersion: v1
kind: Node
metadata:
  name: node-3
  labels: { kubernetes.io/hostname: node-3, topology.kubernetes.io/zone: west }
status:
  allocatable: { cpu: 4, memory: 16Gi, pods: 110 }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web, namespace: shop }
spec:
  replicas: 4
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      containers: [{ name: web, image: web, resources: { requests: { cpu: 1500m } } }]
---
apiVersion: v1
kind: Pod
metadata:
  name: web-6d4f-bx7kq
  namespace: shop
  labels: { app: web, pod-template-hash: 6d4f }
  ownerReferences: [{ apiVersion: apps/v1, kind: ReplicaSet, name: web-6d4f, controller: true }]
spec:
  nodeName: node-1
  containers: [{ name: web, image: web, resources: { requests: { cpu: 1500m } } }]
status: { phase: Running, conditions: [{ type: Ready, status: 'True' }] }
---
apiVersion: v1
kind: Pod
metadata:
  name: web-6d4f-h2m9z
  namespace: shop
  labels: { app: web, pod-template-hash: 6d4f }
  ownerReferences: [{ apiVersion: apps/v1, kind: ReplicaSet, name: web-6d4f, controller: true }]
spec:
  nodeName: node-1
  containers: [{ name: web, image: web, resources: { requests: { cpu: 1500m } } }]
status: { phase: Running, conditions: [{ type: Ready, status: 'True' }] }
---
apiVersion: v1
kind: Pod
metadata:
  name: web-6d4f-r5t4w
  namespace: shop
  labels: { app: web, pod-template-hash: 6d4f }
  ownerReferences: [{ apiVersion: apps/v1, kind: ReplicaSet, name: web-6d4f, controller: true }]
spec:
  nodeName: node-2
  containers: [{ name: web, image: web, resources: { requests: { cpu: 1500m } } }]
status: { phase: Running, conditions: [{ type: Ready, status: 'True' }] }
---
apiVersion: v1
kind: Pod
metadata:
  name: web-6d4f-w8n6c
  namespace: shop
  labels: { app: web, pod-template-hash: 6d4f }
  ownerReferences: [{ apiVersion: apps/v1, kind: ReplicaSet, name: web-6d4f, controller: true }]
spec:
  nodeName: node-3
  containers: [{ name: web, image: web, resources: { requests: { cpu: 1500m } } }]
status: { phase: Running, conditions: [{ type: Ready, status: 'True' }] }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: web, namespace: shop }
spec:
  maxUnavailable: 1
  selector: { matchLabels: { app: web } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: cache, namespace: shop }
spec:
  replicas: 1
  selector: { matchLabels: { app: cache } }
  template:
    metadata: { labels: { app: cache } }
    spec:
      containers: [{ name: cache, image: cache, resources: { requests: { cpu: 100m } } }]
      volumes: [{ name: scratch, emptyDir: {} }]
---
apiVersion: v1
kind: Pod
metadata:
  name: cache-6d4f-k3j8d
  namespace: shop
  labels: { app: cache, pod-template-hash: 6d4f }
  ownerReferences: [{ apiVersion: apps/v1, kind: ReplicaSet, name: cache-6d4f, controller: true }]
spec:
  nodeName: node-1
  containers: [{ name: cache, image: cache, resources: { requests: { cpu: 100m } } }]
  volumes: [{ name: scratch, emptyDir: {} }]
status: { phase: Running, conditions: [{ type: Ready, status: 'True' }] }
---
apiVersion: v1
kind: Pod
metadata:
  name: debug
  namespace: shop
  labels: { app: debug }
spec:
  nodeName: node-1
  containers: [{ name: debug, image: debug, resources: { requests: { cpu: 100m } } }]
status: { phase: Running, conditions: [{ type: Ready, status: 'True' }] }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: db, namespace: shop }
spec:
  replicas: 1
  selector: { matchLabels: { app: db } }
  template:
    metadata: { labels: { app: db } }
    spec:
      containers: [{ name: db, image: db, resources: { requests: { cpu: 500m } } }]
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 10Gi } } }
---
apiVersion: v1
kind: Pod
metadata:
  name: db-0
  namespace: shop
  labels: { app: db }
  ownerReferences: [{ apiVersion: apps/v1, kind: StatefulSet, name: db, controller: true }]
spec:
  nodeName: node-3
  containers: [{ name: db, image: db, resources: { requests: { cpu: 500m } } }]
status: { phase: Running, conditions: [{ type: Ready, status: 'True' }] }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: data-db-0, namespace: shop }
spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 10Gi } }, volumeName: disk-1 }
status: { phase: Bound }
---
apiVersion: v1
kind: PersistentVolume
metadata: { name: disk-1 }
spec:
  accessModes: [ReadWriteOnce]
  capacity: { storage: 10Gi }
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions: [{ key: topology.kubernetes.io/zone, operator: In, values: [west] }]
