apiVersion: v1
kind: ResourceQuota
metadata: { name: team, namespace: shop }
spec:
  hard: { requests.cpu: 2, services: 5 }
