apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: tutorial
spec:
  replicas: 2
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      containers:
        - name: app
          image: nginx:1.28
          readinessProbe:
            httpGet: { port: 80 }
          resources:
            requests: { memory: 32Mi }
            limits: { memory: 128Mi }
