apiVersion: v1
kind: LimitRange
metadata: { name: caps }
spec:
  limits:
    - type: Container
      max: { memory: 1Gi }
