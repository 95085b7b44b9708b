web: &web
  apiVersion: apps/v1
  kind: Deployment
  metadata: { name: web }
  spec:
    template: &template
      metadata: &labelled { labels: { app: web } }
      spec: &podSpec { containers: [{ name: app, ports: [{ name: http, containerPort: 8080 }] }] }
service: &service
  apiVersion: v1
  kind: Service
  metadata: { name: web }
  spec: { selector: { app: web }, ports: [{ port: 80, targetPort: 8080 }] }
cases:
  - name: a selector and a port that match
    state:
      - *web
    object: *service
    findings: []
  - name: a slip in a value
    state:
      - *web
    object:
      {
        <<: *service,
        metadata: { name: shop },
        spec: { selector: { app: wbe }, ports: [{ port: 80, targetPort: 8080 }] },
      }
    findings:
      - 'warn: Service "shop" will have no endpoints: no Pod or template matches its selector "app=wbe", but the Pods of Deployment "web" have app=web; make the selector match the Pods'' labels'
  - name: a label that the namesake lacks
    state:
      - *web
    object: { <<: *service, spec: { selector: { app: web, chart: web-1 }, ports: [{ port: 80, targetPort: 8080 }] } }
    findings:
      - 'warn: Service "web" will have no endpoints: no Pod or template matches its selector "app=web,chart=web-1", but the Pods of Deployment "web" have no label "chart"; make the selector match the Pods'' labels'
  - name: the workload arrives last
    state:
      - { <<: *service, spec: { selector: { app: web, chart: web-1 }, ports: [{ port: 80, targetPort: 8080 }] } }
    object: *web
    findings:
      - 'warn: Service "web" will have no endpoints: no Pod or template matches its selector "app=web,chart=web-1", but the Pods of Deployment "web" have no label "chart"; make the selector match the Pods'' labels'
  - name: an update drops a selected label
    state:
      - {
          <<: *service,
          metadata: { name: shop },
          spec: { selector: { app: web, tier: front }, ports: [{ port: 80, targetPort: 8080 }] },
        }
      - { <<: *web, spec: { template: { metadata: { labels: { app: web, tier: front } }, spec: *podSpec } } }
    object: *web
    findings:
      - 'warn: Service "shop" will have no endpoints: no Pod or template matches its selector "app=web,tier=front", but the Pods of Deployment "web" have no label "tier"; make the selector match the Pods'' labels'
  - name: another workload keeps the Service served
    state:
      - {
          <<: *service,
          metadata: { name: shop },
          spec: { selector: { app: web, tier: front }, ports: [{ port: 80, targetPort: 8080 }] },
        }
      - { <<: *web, spec: { template: { metadata: { labels: { app: web, tier: front } }, spec: *podSpec } } }
      - {
          <<: *web,
          metadata: { name: next },
          spec: { template: { metadata: { labels: { app: web, tier: front } }, spec: *podSpec } },
        }
    object: *web
    findings: []
  - name: the workload's own labels are not its Pods'
    state:
      - { <<: *web, metadata: { name: web, labels: { tier: front } }, spec: { template: *template } }
    object:
      {
        <<: *service,
        metadata: { name: shop },
        spec: { selector: { tier: front }, ports: [{ port: 80, targetPort: 8080 }] },
      }
    findings:
      - 'warn: Service "shop" will have no endpoints: no Pod or template matches its selector "tier=front", but the Pods of Deployment "web" have no label "tier"; make the selector match the Pods'' labels'
  - name: Pods that declare the port, and that nothing serves
    state:
      - *web
    object:
      {
        <<: *service,
        metadata: { name: shop },
        spec: { selector: { app: shop }, ports: [{ port: 80, targetPort: 8080 }] },
      }
    findings:
      - 'warn: Service "shop" will have no endpoints: no Pod or template matches its selector "app=shop", but the Pods of Deployment "web" have app=web; make the selector match the Pods'' labels'
  - name: Pods that fit arrive after the Service
    state:
      - {
          <<: *service,
          metadata: { name: web-public },
          spec: { selector: { app: shop }, ports: [{ port: 80, targetPort: 8080 }] },
        }
      - {
          <<: *web,
          metadata: { name: db },
          spec: { template: { metadata: { labels: { app: db } }, spec: { containers: [{ name: db }] } } },
        }
    object: *web
    findings:
      - 'warn: Service "web-public" will have no endpoints: no Pod or template matches its selector "app=shop", but the Pods of Deployment "web" have app=web; make the selector match the Pods'' labels'
  - name: the Service that they fit has Pods
    state:
      - {
          <<: *service,
          metadata: { name: web-public },
          spec: { selector: { app: shop }, ports: [{ port: 80, targetPort: 8080 }] },
        }
      - { apiVersion: v1, kind: Pod, metadata: { name: shop, labels: { app: shop } }, spec: *podSpec }
    object: *web
    findings: []
  - name: an unrelated Service was empty before
    state:
      - {
          <<: *service,
          metadata: { name: shop },
          spec: { selector: { app: shop }, ports: [{ port: 80, targetPort: 8080 }] },
        }
      - {
          <<: *web,
          metadata: { name: db },
          spec: { template: { metadata: { labels: { app: db } }, spec: { containers: [{ name: db }] } } },
        }
    object: *web
    findings: []
  - name: a bare Pod
    state:
      - { apiVersion: v1, kind: Pod, metadata: { name: web, labels: { run: web } }, spec: *podSpec }
    object: *service
    findings:
      - 'warn: Service "web" will have no endpoints: no Pod or template matches its selector "app=web", but Pod "web" has no label "app"; make the selector match the Pods'' labels'
  - name: the Pods may be an operator's
    state:
      - *web
      - *service
    object:
      { <<: *service, metadata: { name: db }, spec: { selector: { app: db }, ports: [{ port: 80, targetPort: 8080 }] } }
    findings:
      - 'audit: Service "db" will have no endpoints: no Pod or template matches its selector "app=db"; make the selector match the Pods'' labels, unless an operator will make the Pods'
  - name: a canary that is not deployed
    state:
      - *web
      - *service
    object:
      {
        <<: *service,
        metadata: { name: web-canary },
        spec: { selector: { app: web, track: canary }, ports: [{ port: 80, targetPort: 8080 }] },
      }
    findings:
      - 'audit: Service "web-canary" will have no endpoints: no Pod or template matches its selector "app=web,track=canary"; make the selector match the Pods'' labels, unless an operator will make the Pods'
  - name: an operator is not what its Service is for
    state:
      - {
          <<: *web,
          metadata: { name: db-operator },
          spec: { template: { metadata: { labels: { app: db-operator } }, spec: *podSpec } },
        }
    object:
      { <<: *service, metadata: { name: db }, spec: { selector: { app: db }, ports: [{ port: 80, targetPort: 8080 }] } }
    findings:
      - 'audit: Service "db" will have no endpoints: no Pod or template matches its selector "app=db"; make the selector match the Pods'' labels, unless an operator will make the Pods'
  - name: the workload is in another namespace
    state:
      - { <<: *web, metadata: { name: web, namespace: shop }, spec: { template: *template } }
    object: *service
    findings:
      - 'warn: Service "web" will have no endpoints: no Pod or template matches its selector "app=web", but Deployment "web" in namespace "shop" does; put both in one namespace'
  - name: an empty old ReplicaSet in another namespace is not the workload
    state:
      - *web
      - apiVersion: apps/v1
        kind: ReplicaSet
        metadata:
          name: db
          namespace: shop
          ownerReferences: [{ apiVersion: example.com/v1, kind: Database, name: db, controller: true }]
        spec: { replicas: 0, template: { metadata: { labels: { app: db } }, spec: *podSpec } }
    object: { <<: *service, metadata: { name: db }, spec: { selector: { app: db }, ports: [{ port: 5432 }] } }
    findings:
      - 'audit: Service "db" will have no endpoints: no Pod or template matches its selector "app=db"; make the selector match the Pods'' labels, unless an operator will make the Pods'
  - name: an operator's Pod matches
    state:
      - {
          apiVersion: v1,
          kind: Pod,
          metadata:
            {
              name: web,
              labels: { app: web },
              ownerReferences: [{ apiVersion: example.com/v1, kind: Database, name: db, controller: true }],
            },
          spec: *podSpec,
        }
    object: *service
    findings: []
  - name: a role that Pods get as they run
    state:
      - *web
    object: { <<: *service, spec: { selector: { app: web, role: primary }, ports: [{ port: 80, targetPort: 8080 }] } }
    findings: []
  - name: the copy that Flagger will make
    state:
      - *web
    object: { <<: *service, spec: { selector: { app: web-primary }, ports: [{ port: 80, targetPort: 8080 }] } }
    findings: []
  - name: a revision that a controller has pinned
    state:
      - *web
    object:
      {
        <<: *service,
        spec: { selector: { app: web, pod-template-hash: abc }, ports: [{ port: 80, targetPort: 8080 }] },
      }
    findings: []
  - name: a label that a Rollout gives to its preview
    state:
      - { <<: *web, apiVersion: argoproj.io/v1alpha1, kind: Rollout, spec: { template: *template } }
    object: { <<: *service, spec: { selector: { app: web, stage: preview }, ports: [{ port: 80, targetPort: 8080 }] } }
    findings: []
  - name: a workload at zero
    state:
      - { <<: *web, spec: { replicas: 0, template: *template } }
    object: { <<: *service, spec: { selector: { app: web }, ports: [{ port: 80, targetPort: web }] } }
    findings: []
  - name: no selector
    state:
      - *web
    object: { <<: *service, spec: { selector: {}, ports: [{ port: 80, targetPort: 8080 }] } }
    findings: []
  - name: an ExternalName
    state:
      - *web
    object:
      { <<: *service, spec: { type: ExternalName, selector: { app: wbe }, ports: [{ port: 80, targetPort: 8080 }] } }
    findings: []
  - name: a controller's Service
    state:
      - *web
    object:
      {
        <<: *service,
        metadata:
          { name: web, ownerReferences: [{ apiVersion: example.com/v1, kind: Database, name: db, controller: true }] },
        spec: { selector: { app: wbe }, ports: [{ port: 80, targetPort: 8080 }] },
      }
    findings: []
  - name: a port name that no container has
    state:
      - *web
    object: { <<: *service, spec: { selector: { app: web }, ports: [{ port: 80, targetPort: server }] } }
    findings:
      - 'warn: Service "web" sends port 80 to targetPort "server", but Deployment "web" declares only 8080 ("http"), so that port gets no endpoints; set targetPort to 8080, or declare "server" if the Pods serve it'
  - name: an update renames the port
    state:
      - { <<: *service, spec: { selector: { app: web }, ports: [{ port: 80, targetPort: http }] } }
      - *web
    object:
      {
        <<: *web,
        spec:
          {
            template:
              {
                metadata: *labelled,
                spec: { containers: [{ name: app, ports: [{ name: server, containerPort: 8080 }] }] },
              },
          },
      }
    findings:
      - 'warn: Service "web" sends port 80 to targetPort "http", but Deployment "web" declares only 8080 ("server"), so that port gets no endpoints; set targetPort to 8080, or declare "http" if the Pods serve it'
  - name: a name of another protocol
    state:
      - *web
    object: { <<: *service, spec: { selector: { app: web }, ports: [{ port: 80, targetPort: http, protocol: UDP }] } }
    findings:
      - 'warn: Service "web" sends port 80/UDP to targetPort "http", but Deployment "web" declares only 8080 ("http"), so that port gets no endpoints; give both ports the same protocol'
  - name: a native sidecar's port
    state:
      - {
          <<: *web,
          spec:
            {
              template:
                {
                  metadata: *labelled,
                  spec:
                    {
                      initContainers:
                        [{ name: proxy, restartPolicy: Always, ports: [{ name: tls, containerPort: 8443 }] }],
                      containers: [{ name: app, ports: [{ name: http, containerPort: 8080 }] }],
                    },
                },
            },
        }
    object: { <<: *service, spec: { selector: { app: web }, ports: [{ port: 443, targetPort: tls }] } }
    findings: []
  - name: an init container's port
    state:
      - {
          <<: *web,
          spec:
            {
              template:
                {
                  metadata: *labelled,
                  spec:
                    {
                      initContainers: [{ name: setup, ports: [{ name: tls, containerPort: 8443 }] }],
                      containers: [{ name: app, ports: [{ name: http, containerPort: 8080 }] }],
                    },
                },
            },
        }
    object: { <<: *service, spec: { selector: { app: web }, ports: [{ port: 443, targetPort: tls }] } }
    findings:
      - 'warn: Service "web" sends port 443 to targetPort "tls", but Deployment "web" declares only 8080 ("http"), so that port gets no endpoints; set targetPort to 8080, or declare "tls" if the Pods serve it'
  - name: a name that only some of the Pods have
    state:
      - *web
      - {
          <<: *web,
          metadata: { name: worker },
          spec: { template: { metadata: *labelled, spec: { containers: [{ name: worker }] } } },
        }
    object: { <<: *service, spec: { selector: { app: web }, ports: [{ port: 80, targetPort: http }] } }
    findings: []
  - name: the template asks for a sidecar
    state:
      - {
          <<: *web,
          spec:
            {
              template:
                {
                  metadata: { labels: { app: web }, annotations: { proxy.example.com/inject: 'true' } },
                  spec: *podSpec,
                },
            },
        }
    object: { <<: *service, spec: { selector: { app: web }, ports: [{ port: 443, targetPort: proxy }] } }
    findings: []
  - name: another webhook may add a further port
    state:
      - *web
      - {
          apiVersion: admissionregistration.k8s.io/v1,
          kind: MutatingWebhookConfiguration,
          metadata: { name: mesh },
          webhooks:
            [
              {
                name: inject.example.com,
                rules: [{ operations: [CREATE], apiGroups: [''], apiVersions: [v1], resources: [pods] }],
              },
            ],
        }
    object:
      {
        <<: *service,
        spec:
          {
            selector: { app: web },
            ports: [{ name: web, port: 80, targetPort: http }, { name: tls, port: 443, targetPort: proxy }],
          },
      }
    findings: []
  - name: a headless Service still gives addresses
    state:
      - *web
    object:
      { <<: *service, spec: { clusterIP: None, selector: { app: web }, ports: [{ port: 80, targetPort: server }] } }
    findings:
      - 'audit: Service "web" sends port 80 to targetPort "server", but Deployment "web" declares only 8080 ("http"), so that port gets no endpoints; set targetPort to 8080, or declare "server" if the Pods serve it'
  - name: a number beside the only declared port
    state:
      - *web
    object: { <<: *service, spec: { selector: { app: web }, ports: [{ port: 80 }] } }
    findings:
      - 'warn: Service "web" sends port 80 to targetPort 80, but Deployment "web" declares only 8080 ("http"); set targetPort to 8080, or declare 80 if the Pods serve it'
  - name: port and targetPort are swapped
    state:
      - *web
    object: { <<: *service, spec: { selector: { app: web }, ports: [{ port: 8080, targetPort: 80 }] } }
    findings:
      - 'warn: Service "web" sends port 8080 to targetPort 80, but Deployment "web" declares only 8080 ("http"); set targetPort to 8080, or declare 80 if the Pods serve it'
  - name: TCP to a UDP port
    state:
      - {
          <<: *web,
          spec:
            {
              template:
                {
                  metadata: *labelled,
                  spec: { containers: [{ name: app, ports: [{ containerPort: 8080, protocol: UDP }] }] },
                },
            },
        }
    object: *service
    findings:
      - 'warn: Service "web" sends port 80 to targetPort 8080, but Deployment "web" declares only 8080/UDP; give both ports the same protocol'
  - name: UDP to a declaration that omits the protocol
    state:
      - *web
    object: { <<: *service, spec: { selector: { app: web }, ports: [{ port: 8080, protocol: UDP }] } }
    findings: []
  - name: a bare Pod's variable names the port
    state:
      - {
          apiVersion: v1,
          kind: Pod,
          metadata: { name: web, labels: { app: web } },
          spec: { containers: [{ name: app, env: [{ name: PORT, value: '8080' }], ports: [{ containerPort: 80 }] }] },
        }
    object: *service
    findings: []
  - name: a container that declares nothing
    state:
      - { <<: *web, spec: { template: { metadata: *labelled, spec: { containers: [{ name: app }] } } } }
    object: *service
    findings: []
  - name: the command line names the port
    state:
      - {
          <<: *web,
          spec:
            {
              template:
                {
                  metadata: *labelled,
                  spec: { containers: [{ name: app, args: ['--listen=:9000'], ports: [{ containerPort: 8080 }] }] },
                },
            },
        }
    object: { <<: *service, spec: { selector: { app: web }, ports: [{ port: 9000 }] } }
    findings: []
  - name: a probe names the port
    state:
      - {
          <<: *web,
          spec:
            {
              template:
                {
                  metadata: *labelled,
                  spec:
                    {
                      containers:
                        [
                          {
                            name: app,
                            readinessProbe: { tcpSocket: { port: 9000 } },
                            ports: [{ containerPort: 8080 }],
                          },
                        ],
                    },
                },
            },
        }
    object: { <<: *service, spec: { selector: { app: web }, ports: [{ port: 9000 }] } }
    findings: []
  - name: a further port beside a declared one
    state:
      - *web
    object:
      { <<: *service, spec: { selector: { app: web }, ports: [{ name: a, port: 8080 }, { name: b, port: 9000 }] } }
    findings: []
  - name: another Service serves the declared port
    state:
      - *web
      - *service
    object: { <<: *service, metadata: { name: web-rpc }, spec: { selector: { app: web }, ports: [{ port: 9000 }] } }
    findings: []
  - name: an undeclared port for metrics
    state:
      - *web
    object: { <<: *service, metadata: { name: web-metrics }, spec: { selector: { app: web }, ports: [{ port: 9090 }] } }
    findings: []
  - name: only the port for metrics is declared
    state:
      - {
          <<: *web,
          spec:
            {
              template:
                {
                  metadata: *labelled,
                  spec: { containers: [{ name: app, ports: [{ name: metrics, containerPort: 9090 }] }] },
                },
            },
        }
    object: *service
    findings: []
  - name: a headless Service's number
    state:
      - *web
    object: { <<: *service, spec: { clusterIP: None, selector: { app: web }, ports: [{ port: 80 }] } }
    findings: []
  - name: the selector also takes in a cache
    state:
      - *web
      - {
          <<: *web,
          metadata: { name: cache },
          spec:
            {
              template:
                { metadata: *labelled, spec: { containers: [{ name: redis, ports: [{ containerPort: 6379 }] }] } },
            },
        }
    object: *service
    findings:
      - 'warn: Service "web" sends port 80 to targetPort 8080 of Deployment "web", but also selects Deployment "cache", which declares only 6379, so some connections will fail; select a label that only the serving Pods have'
  - name: a Job arrives with the same labels
    state:
      - *web
      - *service
    object:
      {
        <<: *web,
        apiVersion: batch/v1,
        kind: Job,
        metadata: { name: migrate },
        spec: { template: { metadata: *labelled, spec: { containers: [{ name: app }] } } },
      }
    findings:
      - 'warn: Service "web" sends port 80 to targetPort 8080 of Deployment "web", but also selects Job "migrate", which declares no port, so some connections will fail; select a label that only the serving Pods have'
  - name: a second version that declares nothing
    state:
      - *web
      - {
          <<: *web,
          metadata: { name: next },
          spec: { template: { metadata: *labelled, spec: { containers: [{ name: app }] } } },
        }
    object: *service
    findings: []
  - name: a StatefulSet with its Service
    state:
      - *service
    object: { <<: *web, kind: StatefulSet, spec: { replicas: 3, serviceName: web, template: *template } }
    findings: []
  - name: a StatefulSet without its Service
    state:
      - {
          <<: *service,
          metadata: { name: db },
          spec: { selector: { app: db }, ports: [{ port: 80, targetPort: 8080 }] },
        }
    object: { <<: *web, kind: StatefulSet, spec: { replicas: 3, serviceName: web, template: *template } }
    findings:
      - 'warn: the Pods of StatefulSet "web" get no DNS names: its serviceName is Service "web", which is not in namespace "default"; create it as a headless Service'
  - name: a single replica seldom needs its name
    state:
      - {
          <<: *service,
          metadata: { name: db },
          spec: { selector: { app: db }, ports: [{ port: 80, targetPort: 8080 }] },
        }
    object: { <<: *web, kind: StatefulSet, spec: { replicas: 1, serviceName: web, template: *template } }
    findings:
      - 'audit: the Pods of StatefulSet "web" get no DNS names: its serviceName is Service "web", which is not in namespace "default"; create it as a headless Service'
  - name: the headless Service has another name
    state:
      - {
          <<: *service,
          metadata: { name: web-headless },
          spec: { clusterIP: None, selector: { app: web }, ports: [{ port: 80, targetPort: 8080 }] },
        }
    object: { <<: *web, kind: StatefulSet, spec: { replicas: 1, serviceName: web, template: *template } }
    findings:
      - 'warn: the Pods of StatefulSet "web" get no DNS names: its serviceName is Service "web", which is not in namespace "default", though "web-headless" is; give both the same name'
  - name: the StatefulSet's Service selects other Pods
    state:
      - {
          <<: *service,
          metadata: { name: db },
          spec: { selector: { app: db }, ports: [{ port: 80, targetPort: 8080 }] },
        }
      - { <<: *web, metadata: { name: db }, spec: { template: { metadata: { labels: { app: db } }, spec: *podSpec } } }
    object: { <<: *web, kind: StatefulSet, spec: { replicas: 3, serviceName: db, template: *template } }
    findings:
      - 'warn: the Pods of StatefulSet "web" get no DNS names: its serviceName is Service "db", which selects only other Pods; name a headless Service that selects them'
