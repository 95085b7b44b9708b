apiVersion: v1
kind: ResourceQuota
metadata: { name: compute }
spec: { hard: { pods: '12', requests.cpu: '2' } }
---
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: { name: canary }
spec:
  replicas: 4
  selector: { matchLabels: { app: canary } }
  template:
    metadata: { labels: { app: canary } }
    spec: { containers: [{ name: app, image: app, resources: { requests: { cpu: 200m } } }] }
  strategy:
    canary:
      maxSurge: 25%
      dynamicStableScale: true
      minPodsPerReplicaSet: 1
      trafficRouting: { maxTrafficWeight: 100 }
      steps: [{ setWeight: 20 }, { pause: {} }, { setCanaryScale: { replicas: 3 } }, { setWeight: 60 }]
---
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: { name: blue-green }
spec:
  replicas: 2
  selector: { matchLabels: { app: web } }
  workloadRef: { apiVersion: apps/v1, kind: Deployment, name: web, scaleDown: onsuccess }
  strategy: { blueGreen: { activeService: web, previewReplicaCount: 1 } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  replicas: 0
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec: { containers: [{ name: app, image: app }] }
---
apiVersion: v1
kind: ReplicationController
metadata: { name: old }
spec:
  replicas: 1
  selector: { app: old }
  template:
    metadata: { labels: { app: old } }
    spec: { containers: [{ name: app, image: app }] }
---
apiVersion: apps/v1
kind: ControllerRevision
metadata:
  name: db-1
  ownerReferences: [{ apiVersion: apps/v1, kind: StatefulSet, name: db, controller: true }]
data: { spec: { template: { spec: { containers: [{ name: app, image: db }] } } } }
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: { name: mesh }
webhooks:
  - name: inject.example.com
    clientConfig: { service: { namespace: mesh, name: injector, port: 443 } }
    objectSelector: { matchLabels: { app: web } }
    rules: [{ apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods] }]
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: { name: limits }
spec:
  matchConstraints:
    resourceRules: [{ apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods] }]
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: { name: limits }
spec:
  policyName: limits
  matchResources: { objectSelector: { matchLabels: { app: canary } } }
