apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels: { app: shop }
  template:
    metadata:
      labels: { app: shop }
    spec:
      automountServiceAccountToken: false
      containers:
        - name: app
          image: shop:1
          readinessProbe:
            tcpSocket: { port: 8080 }
          resources:
            requests: { cpu: 100m, memory: 128Mi }
            limits:
              memory: {{ .Values.memory }}
