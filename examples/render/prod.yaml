memory: 2Gi
