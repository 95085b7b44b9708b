apiVersion: v1
kind: Node
metadata:
  name: node-4
  labels: { kubernetes.io/hostname: node-4, topology.kubernetes.io/zone: west }
status:
  allocatable: { cpu: 8, memory: 16Gi, pods: 110 }
