apiVersion: apps/v1
kind: Deployment
metadata: { name: search }
spec:
  selector: { matchLabels: { app: search } }
  template:
    metadata: { labels: { app: search } }
    spec:
      automountServiceAccountToken: false
      containers:
        - name: app
          image: search:1
          readinessProbe: { tcpSocket: { port: 8080 } }
          resources:
            requests: { cpu: 100m, memory: 128Mi }
            limits: { memory: 8Gi }
