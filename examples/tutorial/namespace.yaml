apiVersion: v1
kind: Namespace
metadata:
  name: tutorial
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: small
  namespace: tutorial
spec:
  hard:
    requests.memory: 100Mi
