apiVersion: v1
kind: ResourceQuota
metadata: { name: small }
spec:
  hard: { requests.memory: 100Mi }
---
# Made up for `check`. Applied to a cluster, it would take Pods and never run them.
apiVersion: v1
kind: Node
metadata: { name: worker }
status:
  allocatable: { cpu: 4, memory: 8Gi, pods: 110 }
