# One Node with 2 CPUs, and three teams whose workers request nothing.
apiVersion: v1
kind: Node
metadata: { name: node-1, labels: { eks.amazonaws.com/nodegroup: general } }
status: { allocatable: { cpu: 2, memory: 8Gi, pods: 110 } }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: default, namespace: billing }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: worker, namespace: billing }
spec:
  replicas: 8
  selector: { matchLabels: { app: worker } }
  template:
    metadata: { labels: { app: worker } }
    spec: { containers: [{ name: worker, image: 'billing-worker:1' }] }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: default, namespace: search }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: worker, namespace: search }
spec:
  replicas: 8
  selector: { matchLabels: { app: worker } }
  template:
    metadata: { labels: { app: worker } }
    spec: { containers: [{ name: worker, image: 'search-worker:1' }] }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: default, namespace: video }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: worker, namespace: video }
spec:
  replicas: 8
  selector: { matchLabels: { app: worker } }
  template:
    metadata: { labels: { app: worker } }
    spec: { containers: [{ name: worker, image: 'video-worker:1' }] }
