# Written by `npm run generate` from charts/plimsoll. Do not edit; patch it with kustomize.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: plimsoll
  namespace: plimsoll
  labels:
    app.kubernetes.io/component: webhook
    app.kubernetes.io/instance: plimsoll
    app.kubernetes.io/name: plimsoll
    app.kubernetes.io/version: 0.2.0
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: plimsoll
      app.kubernetes.io/instance: plimsoll
      app.kubernetes.io/component: webhook
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: plimsoll
  namespace: plimsoll
  labels:
    app.kubernetes.io/component: webhook
    app.kubernetes.io/instance: plimsoll
    app.kubernetes.io/name: plimsoll
    app.kubernetes.io/version: 0.2.0
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
metadata:
  name: plimsoll-tls
  namespace: plimsoll
  labels:
    app.kubernetes.io/component: webhook
    app.kubernetes.io/instance: plimsoll
    app.kubernetes.io/name: plimsoll
    app.kubernetes.io/version: 0.2.0
type: Opaque
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: plimsoll-policy
  namespace: plimsoll
  labels:
    app.kubernetes.io/component: webhook
    app.kubernetes.io/instance: plimsoll
    app.kubernetes.io/name: plimsoll
    app.kubernetes.io/version: 0.2.0
data:
  policy.yaml: |
    {}
  custom-workloads.yaml: |
    []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: plimsoll
  labels:
    app.kubernetes.io/component: webhook
    app.kubernetes.io/instance: plimsoll
    app.kubernetes.io/name: plimsoll
    app.kubernetes.io/version: 0.2.0
rules:
  - apiGroups:
      - ''
    resources:
      - configmaps
      - limitranges
      - namespaces
      - nodes
      - persistentvolumeclaims
      - persistentvolumes
      - pods
      - replicationcontrollers
      - resourcequotas
      - serviceaccounts
      - services
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - admissionregistration.k8s.io
    resources:
      - mutatingadmissionpolicies
      - mutatingadmissionpolicybindings
      - mutatingwebhookconfigurations
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - apiregistration.k8s.io
    resources:
      - apiservices
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - apps
    resources:
      - controllerrevisions
      - daemonsets
      - deployments
      - replicasets
      - statefulsets
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - argoproj.io
    resources:
      - rollouts
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - autoscaling
    resources:
      - horizontalpodautoscalers
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - autoscaling.k8s.io
    resources:
      - verticalpodautoscalers
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - batch
    resources:
      - cronjobs
      - jobs
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - gateways
      - httproutes
      - referencegrants
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - karpenter.sh
    resources:
      - nodepools
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - keda.sh
    resources:
      - clustertriggerauthentications
      - scaledobjects
      - triggerauthentications
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - networking.k8s.io
    resources:
      - ingressclasses
      - ingresses
      - networkpolicies
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - node.k8s.io
    resources:
      - runtimeclasses
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - policy
    resources:
      - poddisruptionbudgets
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - rbac.authorization.k8s.io
    resources:
      - clusterrolebindings
      - clusterroles
      - rolebindings
      - roles
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - resource.k8s.io
    resources:
      - deviceclasses
      - resourceslices
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - scheduling.k8s.io
    resources:
      - priorityclasses
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - storage.k8s.io
    resources:
      - csidrivers
      - csinodes
      - storageclasses
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - ''
    resources:
      - events
    verbs:
      - create
  - apiGroups:
      - openreports.io
    resources:
      - reports
      - clusterreports
    resourceNames:
      - plimsoll
    verbs:
      - list
      - create
      - patch
      - delete
  - apiGroups:
      - admissionregistration.k8s.io
    resources:
      - mutatingwebhookconfigurations
      - validatingwebhookconfigurations
    resourceNames:
      - plimsoll
    verbs:
      - get
      - watch
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: plimsoll-reports
  labels:
    app.kubernetes.io/component: webhook
    app.kubernetes.io/instance: plimsoll
    app.kubernetes.io/name: plimsoll
    app.kubernetes.io/version: 0.2.0
    rbac.authorization.k8s.io/aggregate-to-view: 'true'
rules:
  - apiGroups:
      - openreports.io
    resources:
      - reports
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: plimsoll
  labels:
    app.kubernetes.io/component: webhook
    app.kubernetes.io/instance: plimsoll
    app.kubernetes.io/name: plimsoll
    app.kubernetes.io/version: 0.2.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: plimsoll
subjects:
  - kind: ServiceAccount
    name: plimsoll
    namespace: plimsoll
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: plimsoll
  namespace: plimsoll
  labels:
    app.kubernetes.io/component: webhook
    app.kubernetes.io/instance: plimsoll
    app.kubernetes.io/name: plimsoll
    app.kubernetes.io/version: 0.2.0
rules:
  - apiGroups:
      - ''
    resources:
      - secrets
    resourceNames:
      - plimsoll-tls
    verbs:
      - get
      - watch
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: plimsoll-scan
  namespace: plimsoll
  labels:
    app.kubernetes.io/component: webhook
    app.kubernetes.io/instance: plimsoll
    app.kubernetes.io/name: plimsoll
    app.kubernetes.io/version: 0.2.0
rules:
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    resourceNames:
      - plimsoll
    verbs:
      - get
      - watch
      - create
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: plimsoll
  namespace: plimsoll
  labels:
    app.kubernetes.io/component: webhook
    app.kubernetes.io/instance: plimsoll
    app.kubernetes.io/name: plimsoll
    app.kubernetes.io/version: 0.2.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: plimsoll
subjects:
  - kind: ServiceAccount
    name: plimsoll
    namespace: plimsoll
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: plimsoll-scan
  namespace: plimsoll
  labels:
    app.kubernetes.io/component: webhook
    app.kubernetes.io/instance: plimsoll
    app.kubernetes.io/name: plimsoll
    app.kubernetes.io/version: 0.2.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: plimsoll-scan
subjects:
  - kind: ServiceAccount
    name: plimsoll
    namespace: plimsoll
---
apiVersion: v1
kind: Service
metadata:
  name: plimsoll
  namespace: plimsoll
  labels:
    app.kubernetes.io/component: webhook
    app.kubernetes.io/instance: plimsoll
    app.kubernetes.io/name: plimsoll
    app.kubernetes.io/version: 0.2.0
spec:
  selector:
    app.kubernetes.io/name: plimsoll
    app.kubernetes.io/instance: plimsoll
    app.kubernetes.io/component: webhook
  ports:
    - name: https
      port: 443
      targetPort: https
    - name: ops
      port: 8080
      targetPort: ops
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: plimsoll
  namespace: plimsoll
  labels:
    app.kubernetes.io/component: webhook
    app.kubernetes.io/instance: plimsoll
    app.kubernetes.io/name: plimsoll
    app.kubernetes.io/version: 0.2.0
spec:
  replicas: 2
  revisionHistoryLimit: 5
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: plimsoll
      app.kubernetes.io/instance: plimsoll
      app.kubernetes.io/component: webhook
  template:
    metadata:
      labels:
        app.kubernetes.io/component: webhook
        app.kubernetes.io/instance: plimsoll
        app.kubernetes.io/name: plimsoll
        app.kubernetes.io/version: 0.2.0
    spec:
      serviceAccountName: plimsoll
      automountServiceAccountToken: true
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 45
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/name: plimsoll
                    app.kubernetes.io/instance: plimsoll
                    app.kubernetes.io/component: webhook
            - weight: 50
              podAffinityTerm:
                topologyKey: topology.kubernetes.io/zone
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/name: plimsoll
                    app.kubernetes.io/instance: plimsoll
                    app.kubernetes.io/component: webhook
      containers:
        - name: plimsoll
          image: plimsoll:0.2.0
          imagePullPolicy: IfNotPresent
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 100m
              memory: 192Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            readOnlyRootFilesystem: true
          args:
            - serve
            - --policy=/etc/plimsoll/policy/policy.yaml
            - --port=8443
            - --ops-port=8080
            - --drain-delay=10
            - --cert-secret=plimsoll/plimsoll-tls
            - --cert-hosts=plimsoll.plimsoll.svc
            - --webhook-config=plimsoll
            - --scan-lease=plimsoll/plimsoll
            - --scan-interval=300
            - --scan-reports=openreports.io
            - --scan-owner=plimsoll
            - --scan-exclude=calico-apiserver,calico-system,cilium,cilium-system,gke-managed-system,kube-flannel,kube-node-lease,kube-ovn,kube-public,kube-router,kube-system,local-path-storage,longhorn-system,metallb-system,openebs,plimsoll,rook-ceph,tigera-operator
          env:
            - name: NODE_OPTIONS
              value: --max-old-space-size-percentage=65 --max-semi-space-size=8
            - name: PLIMSOLL_READ_SECRET_NAMES
              value: 'false'
            - name: PLIMSOLL_EVENTS_LEASE
              value: plimsoll/plimsoll
          ports:
            - name: https
              containerPort: 8443
            - name: ops
              containerPort: 8080
          startupProbe:
            httpGet:
              path: /healthz
              port: ops
            periodSeconds: 1
            timeoutSeconds: 3
            failureThreshold: 120
          readinessProbe:
            httpGet:
              path: /readyz
              port: ops
            periodSeconds: 2
            timeoutSeconds: 3
          livenessProbe:
            httpGet:
              path: /healthz
              port: ops
            timeoutSeconds: 5
            failureThreshold: 6
          volumeMounts:
            - name: policy
              mountPath: /etc/plimsoll/policy
              readOnly: true
      volumes:
        - name: policy
          configMap:
            name: plimsoll-policy
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: plimsoll
  labels:
    app.kubernetes.io/component: webhook
    app.kubernetes.io/instance: plimsoll
    app.kubernetes.io/name: plimsoll
    app.kubernetes.io/version: 0.2.0
webhooks:
  - name: workloads.mutate.plimsoll.dev
    admissionReviewVersions:
      - v1
    sideEffects: None
    matchPolicy: Equivalent
    failurePolicy: Ignore
    timeoutSeconds: 5
    reinvocationPolicy: IfNeeded
    clientConfig:
      service:
        name: plimsoll
        namespace: plimsoll
        path: /mutate
        port: 443
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - calico-apiserver
            - calico-system
            - cilium
            - cilium-system
            - gke-managed-system
            - kube-flannel
            - kube-node-lease
            - kube-ovn
            - kube-public
            - kube-router
            - kube-system
            - local-path-storage
            - longhorn-system
            - metallb-system
            - openebs
            - plimsoll
            - rook-ceph
            - tigera-operator
    rules:
      - apiGroups:
          - ''
        apiVersions:
          - v1
        operations:
          - CREATE
        resources:
          - pods
        scope: Namespaced
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: plimsoll
  labels:
    app.kubernetes.io/component: webhook
    app.kubernetes.io/instance: plimsoll
    app.kubernetes.io/name: plimsoll
    app.kubernetes.io/version: 0.2.0
webhooks:
  - name: workloads.validate.plimsoll.dev
    admissionReviewVersions:
      - v1
    sideEffects: None
    matchPolicy: Equivalent
    failurePolicy: Ignore
    timeoutSeconds: 5
    clientConfig:
      service:
        name: plimsoll
        namespace: plimsoll
        path: /validate
        port: 443
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - calico-apiserver
            - calico-system
            - cilium
            - cilium-system
            - gke-managed-system
            - kube-flannel
            - kube-node-lease
            - kube-ovn
            - kube-public
            - kube-router
            - kube-system
            - local-path-storage
            - longhorn-system
            - metallb-system
            - openebs
            - plimsoll
            - rook-ceph
            - tigera-operator
    rules:
      - apiGroups:
          - ''
        apiVersions:
          - v1
        operations:
          - CREATE
          - UPDATE
        resources:
          - replicationcontrollers
        scope: Namespaced
      - apiGroups:
          - ''
        apiVersions:
          - v1
        operations:
          - CREATE
        resources:
          - pods
        scope: Namespaced
      - apiGroups:
          - ''
        apiVersions:
          - v1
        operations:
          - UPDATE
        resources:
          - pods/resize
          - replicationcontrollers/scale
        scope: Namespaced
      - apiGroups:
          - apps
        apiVersions:
          - v1
        operations:
          - CREATE
          - UPDATE
        resources:
          - daemonsets
          - deployments
          - replicasets
          - statefulsets
        scope: Namespaced
      - apiGroups:
          - apps
        apiVersions:
          - v1
        operations:
          - UPDATE
        resources:
          - deployments/scale
          - replicasets/scale
          - statefulsets/scale
        scope: Namespaced
      - apiGroups:
          - batch
        apiVersions:
          - v1
        operations:
          - CREATE
          - UPDATE
        resources:
          - cronjobs
          - jobs
        scope: Namespaced
  - name: others.validate.plimsoll.dev
    admissionReviewVersions:
      - v1
    sideEffects: None
    matchPolicy: Equivalent
    failurePolicy: Ignore
    timeoutSeconds: 5
    clientConfig:
      service:
        name: plimsoll
        namespace: plimsoll
        path: /validate
        port: 443
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - calico-apiserver
            - calico-system
            - cilium
            - cilium-system
            - gke-managed-system
            - kube-flannel
            - kube-node-lease
            - kube-ovn
            - kube-public
            - kube-router
            - kube-system
            - local-path-storage
            - longhorn-system
            - metallb-system
            - openebs
            - plimsoll
            - rook-ceph
            - tigera-operator
    matchConditions:
      - expression: request.resource.resource != 'pods' || has(object.spec.tolerations)
          && (!has(oldObject.spec.tolerations) || object.spec.tolerations !=
          oldObject.spec.tolerations)
        name: pods
    rules:
      - apiGroups:
          - ''
        apiVersions:
          - v1
        operations:
          - CREATE
          - UPDATE
        resources:
          - configmaps
          - limitranges
          - persistentvolumeclaims
          - resourcequotas
          - services
        scope: Namespaced
      - apiGroups:
          - ''
        apiVersions:
          - v1
        operations:
          - UPDATE
        resources:
          - pods
        scope: Namespaced
      - apiGroups:
          - argoproj.io
        apiVersions:
          - v1alpha1
        operations:
          - CREATE
          - UPDATE
        resources:
          - rollouts
        scope: Namespaced
      - apiGroups:
          - argoproj.io
        apiVersions:
          - v1alpha1
        operations:
          - UPDATE
        resources:
          - rollouts/scale
        scope: Namespaced
      - apiGroups:
          - autoscaling
        apiVersions:
          - v2
        operations:
          - CREATE
          - UPDATE
        resources:
          - horizontalpodautoscalers
        scope: Namespaced
      - apiGroups:
          - autoscaling.k8s.io
        apiVersions:
          - v1
        operations:
          - CREATE
          - UPDATE
        resources:
          - verticalpodautoscalers
        scope: Namespaced
      - apiGroups:
          - gateway.networking.k8s.io
        apiVersions:
          - v1
        operations:
          - CREATE
          - UPDATE
        resources:
          - httproutes
        scope: Namespaced
      - apiGroups:
          - keda.sh
        apiVersions:
          - v1alpha1
        operations:
          - CREATE
          - UPDATE
        resources:
          - scaledobjects
        scope: Namespaced
      - apiGroups:
          - networking.k8s.io
        apiVersions:
          - v1
        operations:
          - CREATE
          - UPDATE
        resources:
          - ingresses
          - networkpolicies
        scope: Namespaced
      - apiGroups:
          - policy
        apiVersions:
          - v1
        operations:
          - CREATE
          - UPDATE
        resources:
          - poddisruptionbudgets
        scope: Namespaced
      - apiGroups:
          - rbac.authorization.k8s.io
        apiVersions:
          - v1
        operations:
          - CREATE
          - UPDATE
        resources:
          - clusterrolebindings
          - clusterroles
        scope: Cluster
      - apiGroups:
          - rbac.authorization.k8s.io
        apiVersions:
          - v1
        operations:
          - CREATE
          - UPDATE
        resources:
          - rolebindings
          - roles
        scope: Namespaced
