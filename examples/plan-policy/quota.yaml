apiVersion: v1
kind: ResourceQuota
metadata: { name: team, namespace: video }
spec:
  hard: { requests.memory: 512Mi }
