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
policy: &policy { apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: { name: front } }
edge: &edge { apiVersion: v1, kind: Namespace, metadata: { name: gateways, labels: {} } }
proxy:
  &proxy {
    <<: *web,
    metadata: { name: proxy, namespace: gateways },
    spec: { template: { metadata: { labels: { app: proxy, team: net } }, spec: *podSpec } },
  }
ownEgress:
  &ownEgress {
    <<: *policy,
    metadata: { name: web },
    spec: { podSelector: { matchLabels: { app: web } }, egress: [{ ports: [{ port: 443 }] }] },
  }
cases:
  - name: the Pod's port
    state:
      - *web
      - *service
    object:
      { <<: *policy, spec: { podSelector: { matchLabels: { app: web } }, ingress: [{ ports: [{ port: 8080 }] }] } }
    findings: []
  - name: the Service's port
    state:
      - *web
      - *service
    object: { <<: *policy, spec: { podSelector: { matchLabels: { app: web } }, ingress: [{ ports: [{ port: 80 }] }] } }
    findings:
      - 'warn: NetworkPolicy "front" allows ingress to port 80 of Service "web", but policies apply to the Pods'' port, and none opens 8080 of Deployment "web"; allow port 8080'
  - name: the name of the Service's port
    state:
      - *web
      - { <<: *service, spec: { selector: { app: web }, ports: [{ name: main, port: 80, targetPort: http }] } }
    object:
      { <<: *policy, spec: { podSelector: { matchLabels: { app: web } }, ingress: [{ ports: [{ port: main }] }] } }
    findings:
      - 'warn: NetworkPolicy "front" allows ingress to port "main" of Service "web", but policies apply to the Pods'' port, and none opens 8080 of Deployment "web"; allow port 8080'
  - name: the Service arrives last
    state:
      - *web
      - { <<: *policy, spec: { podSelector: { matchLabels: { app: web } }, ingress: [{ ports: [{ port: 80 }] }] } }
    object: *service
    findings:
      - 'warn: NetworkPolicy "front" allows ingress to port 80 of Service "web", but policies apply to the Pods'' port, and none opens 8080 of Deployment "web"; allow port 8080'
  - name: the workload arrives last
    state:
      - *service
      - { <<: *policy, spec: { podSelector: { matchLabels: { app: web } }, ingress: [{ ports: [{ port: 80 }] }] } }
    object: *web
    findings:
      - 'warn: NetworkPolicy "front" allows ingress to port 80 of Service "web", but policies apply to the Pods'' port, and none opens 8080 of Deployment "web"; allow port 8080'
  - name: both ports
    state:
      - *web
      - *service
    object:
      {
        <<: *policy,
        spec: { podSelector: { matchLabels: { app: web } }, ingress: [{ ports: [{ port: 80 }, { port: http }] }] },
      }
    findings: []
  - name: a range that covers the port
    state:
      - *web
      - *service
    object:
      {
        <<: *policy,
        spec:
          {
            podSelector: { matchLabels: { app: web } },
            ingress: [{ ports: [{ port: 80 }, { port: 8000, endPort: 9000 }] }],
          },
      }
    findings: []
  - name: another policy opens the port
    state:
      - *web
      - *service
      - {
          <<: *policy,
          metadata: { name: all },
          spec: { podSelector: { matchLabels: {} }, ingress: [{ ports: [{ port: 8080 }] }] },
        }
    object: { <<: *policy, spec: { podSelector: { matchLabels: { app: web } }, ingress: [{ ports: [{ port: 80 }] }] } }
    findings: []
  - name: the port is right for other Pods under the policy
    state:
      - *web
      - *service
      - {
          <<: *web,
          metadata: { name: proxy },
          spec:
            {
              template:
                {
                  metadata: { labels: { app: proxy } },
                  spec: { containers: [{ name: app, ports: [{ containerPort: 80 }] }] },
                },
            },
        }
    object: { <<: *policy, spec: { podSelector: { matchLabels: {} }, ingress: [{ ports: [{ port: 80 }] }] } }
    findings: []
  - name: a port that is closed on purpose
    state:
      - *web
      - *service
    object:
      { <<: *policy, spec: { podSelector: { matchLabels: { app: web } }, ingress: [{ ports: [{ port: 9090 }] }] } }
    findings: []
  - name: egress to the Service's port
    state:
      - *web
      - *service
      - {
          <<: *web,
          metadata: { name: api },
          spec: { template: { metadata: { labels: { app: api } }, spec: { containers: [{ name: app }] } } },
        }
    object:
      {
        <<: *policy,
        spec:
          {
            podSelector: { matchLabels: { app: api } },
            egress:
              [
                { to: [{ podSelector: { matchLabels: { app: web } } }], ports: [{ port: 80 }] },
                { ports: [{ port: 53, protocol: UDP }] },
              ],
          },
      }
    findings:
      - 'warn: NetworkPolicy "front" allows egress to port 80 of Service "web", but policies apply to the Pods'' port, and none opens 8080 of Deployment "web"; allow port 8080'
  - name: egress to the Pod's port
    state:
      - *web
      - *service
      - {
          <<: *web,
          metadata: { name: api },
          spec: { template: { metadata: { labels: { app: api } }, spec: { containers: [{ name: app }] } } },
        }
    object:
      {
        <<: *policy,
        spec:
          {
            podSelector: { matchLabels: { app: api } },
            egress:
              [
                { to: [{ podSelector: { matchLabels: { app: web } } }], ports: [{ port: 8080 }] },
                { ports: [{ port: 53, protocol: UDP }] },
              ],
          },
      }
    findings: []
  - name: a slip in the selector
    state:
      - *web
    object: { <<: *policy, spec: { podSelector: { matchLabels: { app: wbe } } } }
    findings:
      - 'warn: NetworkPolicy "front" applies to no Pod: no Pod or template matches its podSelector "app=wbe", but the Pods of Deployment "web" have app=web; make the selector match the Pods'' labels'
  - name: the workload arrives after the slip
    state:
      - { <<: *policy, spec: { podSelector: { matchLabels: { app: wbe } } } }
    object: *web
    findings:
      - 'warn: NetworkPolicy "front" applies to no Pod: no Pod or template matches its podSelector "app=wbe", but the Pods of Deployment "web" have app=web; make the selector match the Pods'' labels'
  - name: a label that the namesake lacks
    state:
      - *web
    object: { <<: *policy, metadata: { name: web }, spec: { podSelector: { matchLabels: { app: web, tier: front } } } }
    findings:
      - 'warn: NetworkPolicy "web" applies to no Pod: no Pod or template matches its podSelector "app=web,tier=front", but the Pods of Deployment "web" have no label "tier"; make the selector match the Pods'' labels'
  - name: Pods that may come later
    state:
      - *web
    object: { <<: *policy, spec: { podSelector: { matchLabels: { app: db } } } }
    findings: []
  - name: a slip in a peer
    state:
      - *web
    object:
      {
        <<: *policy,
        spec:
          {
            podSelector: { matchLabels: { app: web } },
            ingress: [{ from: [{ podSelector: { matchLabels: { app: wbe } } }] }],
          },
      }
    findings:
      - 'warn: NetworkPolicy "front" has a peer that allows nothing: no Pod or template matches its podSelector "app=wbe", but the Pods of Deployment "web" have app=web; make the selector match the Pods'' labels'
  - name: a peer in two spellings
    state:
      - *web
    object:
      {
        <<: *policy,
        spec:
          {
            podSelector: { matchLabels: { app: web } },
            ingress:
              [
                {
                  from:
                    [
                      { podSelector: { matchLabels: { app: web } } },
                      { podSelector: { matchLabels: { k8s-app: web } } },
                    ],
                },
              ],
          },
      }
    findings: []
  - name: a label that clients opt in with
    state:
      - *web
    object:
      {
        <<: *policy,
        spec:
          {
            podSelector: { matchLabels: { app: web } },
            ingress: [{ from: [{ podSelector: { matchLabels: { web-client: 'true' } } }] }],
          },
      }
    findings: []
  - name: a Namespace without the label
    state:
      - *web
      - { apiVersion: v1, kind: Namespace, metadata: { name: monitoring, labels: {} } }
    object:
      {
        <<: *policy,
        spec:
          {
            podSelector: { matchLabels: { app: web } },
            ingress: [{ from: [{ namespaceSelector: { matchLabels: { name: monitoring } } }] }],
          },
      }
    findings:
      - 'warn: NetworkPolicy "front" has a peer that allows nothing: no namespace matches its namespaceSelector "name=monitoring", as Namespace "monitoring" has no such label; select kubernetes.io/metadata.name=monitoring'
  - name: a Namespace with the label
    state:
      - *web
      - { apiVersion: v1, kind: Namespace, metadata: { name: monitoring, labels: { name: monitoring } } }
    object:
      {
        <<: *policy,
        spec:
          {
            podSelector: { matchLabels: { app: web } },
            ingress: [{ from: [{ namespaceSelector: { matchLabels: { name: monitoring } } }] }],
          },
      }
    findings: []
  - name: rules that policyTypes leaves out
    state:
      - *web
    object:
      {
        <<: *policy,
        spec:
          {
            podSelector: { matchLabels: { app: web } },
            policyTypes: [Ingress],
            egress: [{ ports: [{ port: 53, protocol: UDP }] }],
          },
      }
    findings:
      - 'warn: the egress rules of NetworkPolicy "front" have no effect, as its policyTypes lack Egress; add that type, or remove the rules'
  - name: egress without DNS
    state:
      - *web
      - {
          <<: *web,
          metadata: { name: api },
          spec: { template: { metadata: { labels: { app: api } }, spec: { containers: [{ name: app }] } } },
        }
      - { <<: *policy, metadata: { name: deny }, spec: { podSelector: { matchLabels: {} }, policyTypes: [Ingress] } }
    object:
      {
        <<: *policy,
        spec:
          {
            podSelector: { matchLabels: { app: api } },
            egress: [{ to: [{ podSelector: { matchLabels: { app: web } } }], ports: [{ port: 8080 }] }],
          },
      }
    findings:
      - 'warn: NetworkPolicy "front" limits the egress of Deployment "api", and no NetworkPolicy lets it reach DNS on UDP port 53; allow UDP and TCP port 53 to the cluster''s DNS'
  - name: DNS over TCP only
    state:
      - *web
    object: { <<: *policy, spec: { podSelector: { matchLabels: { app: web } }, egress: [{ ports: [{ port: 53 }] }] } }
    findings:
      - 'warn: NetworkPolicy "front" limits the egress of Deployment "web", and no NetworkPolicy lets it reach DNS on UDP port 53; allow UDP and TCP port 53 to the cluster''s DNS'
  - name: another policy allows DNS
    state:
      - *web
      - {
          <<: *web,
          metadata: { name: api },
          spec: { template: { metadata: { labels: { app: api } }, spec: { containers: [{ name: app }] } } },
        }
      - {
          <<: *policy,
          metadata: { name: dns },
          spec: { podSelector: { matchLabels: {} }, egress: [{ ports: [{ port: 53, protocol: UDP }] }] },
        }
    object:
      {
        <<: *policy,
        spec:
          {
            podSelector: { matchLabels: { app: api } },
            egress: [{ to: [{ podSelector: { matchLabels: { app: web } } }], ports: [{ port: 8080 }] }],
          },
      }
    findings: []
  - name: an add-on allows DNS
    options: { checkDns: false }
    state:
      - *web
      - {
          <<: *web,
          metadata: { name: api },
          spec: { template: { metadata: { labels: { app: api } }, spec: { containers: [{ name: app }] } } },
        }
      - { <<: *policy, metadata: { name: deny }, spec: { podSelector: { matchLabels: {} }, policyTypes: [Ingress] } }
    object:
      {
        <<: *policy,
        spec:
          {
            podSelector: { matchLabels: { app: api } },
            egress: [{ to: [{ podSelector: { matchLabels: { app: web } } }], ports: [{ port: 8080 }] }],
          },
      }
    findings: []
  - name: egress to addresses alone
    state:
      - *web
      - { <<: *policy, metadata: { name: deny }, spec: { podSelector: { matchLabels: {} }, policyTypes: [Ingress] } }
    object:
      {
        <<: *policy,
        spec:
          {
            podSelector: { matchLabels: { app: web } },
            egress: [{ to: [{ ipBlock: { cidr: 192.0.2.0/24 } }], ports: [{ port: 443 }] }],
          },
      }
    findings: []
  - name: no egress at all
    state:
      - *web
      - { <<: *policy, metadata: { name: deny }, spec: { podSelector: { matchLabels: {} }, policyTypes: [Ingress] } }
    object: { <<: *policy, spec: { podSelector: { matchLabels: { app: web } }, policyTypes: [Egress] } }
    findings: []
  - name: a Pod's label in a namespaceSelector
    state:
      - *web
      - *edge
      - *proxy
    object:
      {
        <<: *policy,
        spec:
          {
            podSelector: { matchLabels: { app: web } },
            ingress: [{ from: [{ namespaceSelector: { matchLabels: { app: proxy } } }] }],
          },
      }
    findings:
      - 'warn: NetworkPolicy "front" has a peer that allows nothing: no namespace matches its namespaceSelector "app=proxy", though Pods do; select their namespace by kubernetes.io/metadata.name'
  - name: a Namespace that is labelled like its Pods
    state:
      - *web
      - { apiVersion: v1, kind: Namespace, metadata: { name: gateways, labels: { app: proxy } } }
      - *proxy
    object:
      {
        <<: *policy,
        spec:
          {
            podSelector: { matchLabels: { app: web } },
            ingress: [{ from: [{ namespaceSelector: { matchLabels: { app: proxy } } }] }],
          },
      }
    findings: []
  - name: another peer lets those Pods in
    state:
      - *web
      - *edge
      - *proxy
    object:
      {
        <<: *policy,
        spec:
          {
            podSelector: { matchLabels: { app: web } },
            ingress:
              [
                {
                  from:
                    [
                      { namespaceSelector: { matchLabels: { app: proxy } } },
                      { namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: gateways } } },
                    ],
                },
              ],
          },
      }
    findings: []
  - name: a label for Pods and Namespaces alike
    state:
      - *web
      - *edge
      - *proxy
    object:
      {
        <<: *policy,
        spec:
          {
            podSelector: { matchLabels: { app: web } },
            ingress: [{ from: [{ namespaceSelector: { matchLabels: { team: net } } }] }],
          },
      }
    findings: []
  - name: an application that is yet to come
    state:
      - *web
      - *edge
      - *proxy
    object:
      {
        <<: *policy,
        spec:
          {
            podSelector: { matchLabels: { app: web } },
            ingress: [{ from: [{ namespaceSelector: { matchLabels: { app: metrics } } }] }],
          },
      }
    findings: []
  - name: a slip in a Namespace's name
    state:
      - *web
      - *edge
      - *proxy
    object:
      {
        <<: *policy,
        spec:
          {
            podSelector: { matchLabels: { app: web } },
            ingress: [{ from: [{ namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: gatewyas } } }] }],
          },
      }
    findings:
      - 'warn: NetworkPolicy "front" has a peer that allows nothing: no namespace matches its namespaceSelector "kubernetes.io/metadata.name=gatewyas", though one has nearly that name; correct the name'
  - name: a Namespace that is yet to come
    state:
      - *web
      - *edge
      - *proxy
    object:
      {
        <<: *policy,
        spec:
          {
            podSelector: { matchLabels: { app: web } },
            ingress: [{ from: [{ namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: monitoring } } }] }],
          },
      }
    findings: []
  - name: the workload arrives after its own policy without DNS
    state:
      - *ownEgress
    object: *web
    findings:
      - 'warn: NetworkPolicy "web" limits the egress of Deployment "web", and no NetworkPolicy lets it reach DNS on UDP port 53; allow UDP and TCP port 53 to the cluster''s DNS'
  - name: the workload arrives where an add-on allows DNS
    options: { checkDns: false }
    state:
      - *ownEgress
    object: *web
    findings: []
