apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: web
  namespace: tutorial
spec:
  minAvailable: 2
  selector:
    matchLabels: { app: web }
