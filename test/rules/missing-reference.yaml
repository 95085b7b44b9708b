cases:
  - name: env, envFrom, volumes and projected sources
    state:
      - apiVersion: v1
        kind: ConfigMap
        metadata: { name: settings }
        data: { log-level: info }
        binaryData: { logo: 'AA==' }
      - { apiVersion: v1, kind: Secret, metadata: { name: db }, stringData: { password: x } }
    pod:
      containers:
        - name: app
          envFrom: [{ configMapRef: { name: a } }, { secretRef: { name: b } }]
          env:
            - { name: V, valueFrom: { configMapKeyRef: { name: c, key: k } } }
            - { name: V, valueFrom: { secretKeyRef: { name: d, key: k } } }
          volumeMounts: [{ name: one }, { name: two }, { name: all }]
      volumes:
        - { name: one, configMap: { name: e } }
        - { name: two, secret: { secretName: f } }
        - name: all
          projected: { sources: [{ configMap: { name: g } }, { secret: { name: h } }] }
    findings:
      - 'warn: container "app" needs ConfigMap "a", which is not in namespace "default"; correct the name or create it'
      - 'warn: container "app" needs Secret "b", which is not in namespace "default"; correct the name or create it'
      - 'warn: container "app" needs ConfigMap "c", which is not in namespace "default"; correct the name or create it'
      - 'warn: container "app" needs Secret "d", which is not in namespace "default"; correct the name or create it'
      - 'warn: volume "one" needs ConfigMap "e", which is not in namespace "default"; correct the name or create it'
      - 'warn: volume "two" needs Secret "f", which is not in namespace "default"; correct the name or create it'
      - 'warn: volume "all" needs ConfigMap "g", which is not in namespace "default"; correct the name or create it'
      - 'warn: volume "all" needs Secret "h", which is not in namespace "default"; correct the name or create it'
  - name: optional ones pass
    state:
      - apiVersion: v1
        kind: ConfigMap
        metadata: { name: settings }
        data: { log-level: info }
        binaryData: { logo: 'AA==' }
      - { apiVersion: v1, kind: Secret, metadata: { name: db }, stringData: { password: x } }
    pod:
      containers:
        - name: app
          envFrom:
            - { configMapRef: { name: a, optional: true } }
            - { secretRef: { name: b, optional: true } }
          env:
            - { name: V, valueFrom: { configMapKeyRef: { name: c, key: k, optional: true } } }
            - { name: V, valueFrom: { secretKeyRef: { name: d, key: k, optional: true } } }
          volumeMounts: [{ name: one }, { name: two }, { name: all }]
      volumes:
        - { name: one, configMap: { name: e, optional: true } }
        - { name: two, secret: { secretName: f, optional: true } }
        - name: all
          projected:
            sources:
              - { configMap: { name: g, optional: true } }
              - { secret: { name: h, optional: true } }
    findings: []
  - name: objects and keys that exist pass
    state:
      - apiVersion: v1
        kind: ConfigMap
        metadata: { name: settings }
        data: { log-level: info }
        binaryData: { logo: 'AA==' }
      - { apiVersion: v1, kind: Secret, metadata: { name: db }, stringData: { password: x } }
    pod:
      containers:
        - name: app
          env:
            - { name: V, valueFrom: { configMapKeyRef: { name: settings, key: logo } } }
            - { name: V, valueFrom: { secretKeyRef: { name: db, key: password } } }
    findings: []
  - name: a Secret of that name in another namespace does not count, and even enforced it only warns, once
    options: { mode: enforce }
    state: [{ apiVersion: v1, kind: Secret, metadata: { name: db, namespace: other } }]
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: web }
      spec:
        template:
          spec:
            containers:
              - name: app
                env:
                  - { name: V, valueFrom: { secretKeyRef: { name: db, key: user } } }
                  - { name: V, valueFrom: { secretKeyRef: { name: db, key: password } } }
    findings:
      - 'warn: container "app" needs Secret "db", which is not in namespace "default", though namespace "other" has one; correct the name or create it'
  - name: mistyped keys
    state:
      - apiVersion: v1
        kind: ConfigMap
        metadata: { name: settings }
        data: { log-level: info }
        binaryData: { logo: 'AA==' }
      - { apiVersion: v1, kind: Secret, metadata: { name: db }, stringData: { password: x } }
    pod:
      containers:
        - name: app
          env: [{ name: V, valueFrom: { secretKeyRef: { name: db, key: pasword } } }]
          volumeMounts: [{ name: config }]
      volumes:
        - name: config
          configMap: { name: settings, items: [{ key: logo }, { key: loglevel }] }
    findings:
      - 'warn: container "app" needs "pasword" from Secret "db", which has only "password"; correct the key or add it'
      - 'warn: volume "config" needs "loglevel" from ConfigMap "settings", which has only "log-level" and "logo"; correct the key or add it'
  - name: a Secret whose keys are not known passes
    state: [{ apiVersion: v1, kind: Secret, metadata: { name: db } }]
    pod:
      containers:
        - name: app
          env: [{ name: V, valueFrom: { secretKeyRef: { name: db, key: password } } }]
    findings: []
  - name: a volume that nothing mounts passes
    state:
      - apiVersion: v1
        kind: ConfigMap
        metadata: { name: settings }
        data: { log-level: info }
        binaryData: { logo: 'AA==' }
    pod: { containers: [{ name: app }], volumes: [{ name: spare, configMap: { name: absent } }] }
    findings: []
  - name: the account, the classes and a claim
    state:
      - { apiVersion: v1, kind: ServiceAccount, metadata: { name: web } }
      - { apiVersion: v1, kind: PersistentVolumeClaim, metadata: { name: data } }
      - apiVersion: scheduling.k8s.io/v1
        kind: PriorityClass
        metadata: { name: high }
        value: 10
      - { apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: { name: gvisor } }
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: web }
      spec:
        template:
          spec:
            serviceAccountName: web2
            priorityClassName: high2
            runtimeClassName: gvisor2
            volumes: [{ name: data, persistentVolumeClaim: { claimName: data2 } }]
            containers: [{ name: app }]
    findings:
      - 'warn: the Pod needs ServiceAccount "web2", which is not in namespace "default"; correct the name or create it'
      - 'warn: the Pod needs PriorityClass "high2", which is not in the cluster; correct the name or create it'
      - 'warn: the Pod needs RuntimeClass "gvisor2", which is not in the cluster; correct the name or create it'
      - 'warn: volume "data" needs PersistentVolumeClaim "data2", which is not in namespace "default"; correct the name or create it'
  - name: and the same when they exist
    state:
      - { apiVersion: v1, kind: ServiceAccount, metadata: { name: web } }
      - { apiVersion: v1, kind: PersistentVolumeClaim, metadata: { name: data } }
      - apiVersion: scheduling.k8s.io/v1
        kind: PriorityClass
        metadata: { name: high }
        value: 10
      - { apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: { name: gvisor } }
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: web }
      spec:
        template:
          spec:
            serviceAccountName: web
            priorityClassName: high
            runtimeClassName: gvisor
            volumes: [{ name: data, persistentVolumeClaim: { claimName: data } }]
            containers: [{ name: app }]
    findings: []
  - name: what Kubernetes makes by itself passes
    state:
      - apiVersion: v1
        kind: ConfigMap
        metadata: { name: settings }
        data: { log-level: info }
        binaryData: { logo: 'AA==' }
      - { apiVersion: v1, kind: ServiceAccount, metadata: { name: web } }
      - { apiVersion: v1, kind: PersistentVolumeClaim, metadata: { name: data } }
      - apiVersion: scheduling.k8s.io/v1
        kind: PriorityClass
        metadata: { name: high }
        value: 10
      - { apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: { name: gvisor } }
    object:
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: web }
      spec:
        template:
          spec:
            priorityClassName: system-node-critical
            containers: [{ name: app, envFrom: [{ configMapRef: { name: kube-root-ca.crt } }] }]
    findings: []
  - name: a StatefulSet's own claim replaces the volume
    state:
      - { apiVersion: v1, kind: ServiceAccount, metadata: { name: web } }
      - { apiVersion: v1, kind: PersistentVolumeClaim, metadata: { name: data } }
      - apiVersion: scheduling.k8s.io/v1
        kind: PriorityClass
        metadata: { name: high }
        value: 10
      - { apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: { name: gvisor } }
    object:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: { name: web }
      spec:
        template:
          spec:
            volumes: [{ name: data, persistentVolumeClaim: { claimName: placeholder } }]
            containers: [{ name: app }]
        volumeClaimTemplates: [{ metadata: { name: data } }]
    findings: []
  - name: a pull Secret is only audited
    state: [{ apiVersion: v1, kind: Secret, metadata: { name: db }, stringData: { password: x } }]
    pod: { imagePullSecrets: [{ name: registry }], containers: [{ name: app }] }
    findings:
      - 'audit: pulling images needs Secret "registry", which is not in namespace "default"; correct the name or create it'
  - name: a pull Secret where the namespace has another one
    state:
      - &credentials { apiVersion: v1, kind: Secret, metadata: { name: harbor }, type: kubernetes.io/dockerconfigjson }
    pod: { imagePullSecrets: [{ name: registry }], containers: [{ name: app }] }
    findings:
      - &otherPullSecret 'warn: pulling images needs Secret "registry", which is not in namespace "default", though the pull Secret "harbor" is; correct the name or create it'
  - name: another pull Secret of which only the metadata is known
    state:
      - apiVersion: v1
        kind: Secret
        metadata: { name: harbor, managedFields: [{ fieldsV1: { 'f:data': { 'f:.dockerconfigjson': {} } } }] }
    pod: { imagePullSecrets: [{ name: registry }], containers: [{ name: app }] }
    findings: [*otherPullSecret]
  - name: a Pod that has one of its two pull Secrets
    state: [*credentials]
    pod: { imagePullSecrets: [{ name: registry }, { name: harbor }], containers: [{ name: app }] }
    findings:
      - &noPullSecret 'audit: pulling images needs Secret "registry", which is not in namespace "default"; correct the name or create it'
  - name: the pull Secret that OpenShift gives every account is no sign
    state: [{ <<: *credentials, metadata: { name: default-dockercfg-x7k2p }, type: kubernetes.io/dockercfg }]
    pod: { imagePullSecrets: [{ name: registry }], containers: [{ name: app }] }
    findings: [*noPullSecret]
  - name: a name without the ending that repeats its kind
    state: [&shopConfig { apiVersion: v1, kind: ConfigMap, metadata: { name: shop-config } }]
    pod: { containers: [{ name: app, envFrom: [{ configMapRef: { name: shop } }] }] }
    findings:
      - 'warn: container "app" needs ConfigMap "shop", which is not in namespace "default", though "shop-config" is; correct the name or create it'
  - name: what the Pod names as well is no near miss
    state: [*shopConfig]
    pod:
      containers: [{ name: app, envFrom: [{ configMapRef: { name: shop } }, { configMapRef: { name: shop-config } }] }]
    findings:
      - 'warn: container "app" needs ConfigMap "shop", which is not in namespace "default"; correct the name or create it'
  - name: another ending is no near miss
    state: [*shopConfig]
    pod: { containers: [{ name: app, envFrom: [{ configMapRef: { name: shop-env } }] }] }
    findings:
      - 'warn: container "app" needs ConfigMap "shop-env", which is not in namespace "default"; correct the name or create it'
  - name: a kind that the state does not list proves no absence and hides no other
    state:
      - apiVersion: v1
        kind: ConfigMap
        metadata: { name: settings }
        data: { log-level: info }
        binaryData: { logo: 'AA==' }
    pod:
      containers:
        - name: app
          envFrom: [{ secretRef: { name: db } }, { configMapRef: { name: absent } }]
    findings:
      - 'warn: container "app" needs ConfigMap "absent", which is not in namespace "default"; correct the name or create it'
  - name: the policy can ignore what comes from elsewhere
    options: { ignore: ['Secret/*-tls'] }
    state: [{ apiVersion: v1, kind: Secret, metadata: { name: db }, stringData: { password: x } }]
    pod: { containers: [{ name: app, envFrom: [{ secretRef: { name: shop-tls } }] }] }
    findings: []
  - name: a bound Role is looked for in the namespace of the binding
    state:
      - apiVersion: rbac.authorization.k8s.io/v1
        kind: Role
        metadata: { name: reader, namespace: other }
      - apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRole
        metadata: { name: reader }
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: { name: grant }
      roleRef: { kind: Role, name: reader }
      subjects: [{ kind: ServiceAccount, name: web }]
    findings:
      - 'warn: binding "grant" needs Role "reader", which is not in namespace "default", though namespace "other" has one; correct the name or create it'
  - name: a bound ClusterRole that exists passes
    state:
      - apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRole
        metadata: { name: reader }
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: { name: grant }
      roleRef: { kind: ClusterRole, name: reader }
      subjects: [{ kind: ServiceAccount, name: web }]
    findings: []
  - name: one that does not
    state:
      - apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRole
        metadata: { name: reader }
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: { name: grant }
      roleRef: { kind: ClusterRole, name: raeder }
      subjects: [{ kind: ServiceAccount, name: web, namespace: shop }]
    findings:
      - 'warn: binding "grant" needs ClusterRole "raeder", which is not in the cluster, though "reader" is; correct the name or create it'
  - name: the state need not list the roles of every cluster
    state:
      - apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRole
        metadata: { name: reader }
    object:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: { name: grant }
      roleRef: { kind: ClusterRole, name: view }
      subjects: [{ kind: ServiceAccount, name: web }]
    findings: []
  - name: a ConfigMap that arrives last without a wanted key
    state:
      - apiVersion: apps/v1
        kind: Deployment
        metadata: { name: web }
        spec:
          template:
            spec:
              containers:
                - name: app
                  env:
                    - name: V
                      valueFrom: { configMapKeyRef: { name: settings, key: log-level } }
                    - name: V
                      valueFrom: { configMapKeyRef: { name: settings, key: extra, optional: true } }
    object:
      apiVersion: v1
      kind: ConfigMap
      metadata: { name: settings }
      data: { loglevel: info }
    findings:
      - 'warn: new Pods of Deployment "web" cannot start without "log-level", which ConfigMap "settings" lacks; add the key'
  - name: or that loses it
    state:
      - apiVersion: apps/v1
        kind: Deployment
        metadata: { name: web }
        spec:
          template:
            spec:
              containers:
                - name: app
                  env:
                    - name: V
                      valueFrom: { configMapKeyRef: { name: settings, key: log-level } }
                    - name: V
                      valueFrom: { configMapKeyRef: { name: settings, key: extra, optional: true } }
      - apiVersion: v1
        kind: ConfigMap
        metadata: { name: settings }
        data: { log-level: info }
        binaryData: { logo: 'AA==' }
    object: { apiVersion: v1, kind: ConfigMap, metadata: { name: settings } }
    findings:
      - 'warn: new Pods of Deployment "web" cannot start without "log-level", which ConfigMap "settings" lacks; add the key'
  - name: losing a key that nothing needs passes
    state:
      - apiVersion: apps/v1
        kind: Deployment
        metadata: { name: web }
        spec:
          template:
            spec:
              containers:
                - name: app
                  env:
                    - name: V
                      valueFrom: { configMapKeyRef: { name: settings, key: log-level } }
                    - name: V
                      valueFrom: { configMapKeyRef: { name: settings, key: extra, optional: true } }
      - apiVersion: v1
        kind: ConfigMap
        metadata: { name: settings }
        data: { log-level: info }
        binaryData: { logo: 'AA==' }
    object:
      apiVersion: v1
      kind: ConfigMap
      metadata: { name: settings }
      data: { log-level: debug }
    findings: []

  - name: a Rollout whose preview Service is missing
    state: &services [{ apiVersion: v1, kind: Service, metadata: { name: web } }]
    object:
      apiVersion: argoproj.io/v1alpha1
      kind: Rollout
      metadata: { name: web }
      spec:
        template: { spec: { containers: [{ name: app, image: shop }] } }
        strategy: { blueGreen: { activeService: web, previewService: web-preview } }
    findings:
      - 'warn: Rollout "web" needs Service "web-preview", which is not in namespace "default"; correct the name or create it'

  - name: a canary whose Service exists, and one that is ignored
    options: { ignore: [Service/*-canary] }
    state: *services
    object:
      apiVersion: argoproj.io/v1alpha1
      kind: Rollout
      metadata: { name: web }
      spec:
        template: { spec: { containers: [{ name: app, image: shop }] } }
        strategy: { canary: { stableService: web, canaryService: web-canary } }
    findings: []
  - name: a pull Secret of the default type
    state: [&opaque { apiVersion: v1, kind: Secret, metadata: { name: quay }, stringData: { .dockerconfigjson: '{}' } }]
    pod: &pulling { imagePullSecrets: [{ name: quay }], containers: [{ name: app }] }
    findings:
      - 'warn: the kubelet ignores the pull Secret "quay", which has type Opaque; recreate it with type kubernetes.io/dockerconfigjson'
  - name: a pull Secret of the older type
    state: [{ <<: *opaque, type: kubernetes.io/dockercfg, stringData: { .dockercfg: '{}' } }]
    pod: *pulling
    findings: []
  - name: a pull Secret whose type is not known
    state: [{ apiVersion: v1, kind: Secret, metadata: { name: quay } }]
    pod: *pulling
    findings: []
  - name: an empty placeholder for a pull Secret
    state: [{ apiVersion: v1, kind: Secret, metadata: { name: quay }, type: Opaque }]
    pod: *pulling
    findings:
      - &ignoredSecret 'audit: the kubelet ignores the pull Secret "quay", which has type Opaque; recreate it with type kubernetes.io/dockerconfigjson'
  - name: a pull Secret of the wrong type beside a good one
    state: [*opaque, *credentials]
    pod: { <<: *pulling, imagePullSecrets: [{ name: quay }, { name: harbor }] }
    findings: [*ignoredSecret]
  - name: any type will do for variables
    state: [*opaque]
    pod: { containers: [{ name: app, envFrom: [{ secretRef: { name: quay } }] }] }
    findings: []
  - name: a trigger with its authentication
    state: [&auth { apiVersion: keda.sh/v1alpha1, kind: TriggerAuthentication, metadata: { name: kafka } }]
    object: &consumer
      apiVersion: keda.sh/v1alpha1
      kind: ScaledObject
      metadata: { name: consumer }
      spec: { scaleTargetRef: { name: consumer }, triggers: [{ type: kafka, authenticationRef: { name: kafka } }] }
    findings: []
  - name: an authentication in another namespace
    state: [&authElsewhere { <<: *auth, metadata: { name: kafka, namespace: keda } }]
    object: *consumer
    findings:
      - 'warn: a trigger of ScaledObject "consumer" needs TriggerAuthentication "kafka", which is not in namespace "default", though namespace "keda" has one; correct the name or create it'
  - name: a trigger that leaves out the kind of a cluster-wide authentication
    state:
      - { <<: *auth, metadata: { name: redis } }
      - &clusterAuth { <<: *auth, kind: ClusterTriggerAuthentication }
    object: *consumer
    findings:
      - 'warn: a trigger of ScaledObject "consumer" needs TriggerAuthentication "kafka", which is not in namespace "default", though a ClusterTriggerAuthentication has that name; correct the name or create it'
  - name: a trigger with a cluster-wide authentication
    state: [*clusterAuth, *authElsewhere]
    object: &clusterConsumer
      <<: *consumer
      spec:
        scaleTargetRef: { name: consumer }
        triggers: [{ type: kafka, authenticationRef: { name: kafka, kind: ClusterTriggerAuthentication } }]
    findings: []
  - name: a trigger that takes its own authentication for a cluster-wide one
    state: [*auth, { <<: *clusterAuth, metadata: { name: redis } }]
    object: *clusterConsumer
    findings:
      - 'warn: a trigger of ScaledObject "consumer" needs ClusterTriggerAuthentication "kafka", which is not in the cluster, though a TriggerAuthentication has that name; correct the name or create it'
  - name: a state that lists no authentications proves nothing
    state: [*credentials]
    object: *consumer
    findings: []
